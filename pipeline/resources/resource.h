#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace ocelli {

// What cameras use up. A GPU has all of these; the CPU device has the last three.
enum class Resource {
  decoder_throughput,  // share of the hardware decoders' time: the limit is 1
  decoder_sessions,    // open hardware decoders
  link,                // bytes a second from host to device
  gpu_time,            // share of the GPU's time, in full batches: the limit is 1
  gpu_memory,          // bytes
  host_cpu,            // cores
  host_memory,         // bytes
  descriptors,         // open files and sockets
};

inline constexpr std::array all_resources = {
    Resource::decoder_throughput, Resource::decoder_sessions, Resource::link,        Resource::gpu_time,
    Resource::gpu_memory,         Resource::host_cpu,         Resource::host_memory, Resource::descriptors};

// Whether all the devices of a process draw on one limit.
constexpr bool of_host(Resource resource) {
  return resource >= Resource::host_cpu;
}

// One value for each resource.
template <typename T>
struct PerResource {
  std::array<T, all_resources.size()> values{};

  constexpr T& operator[](Resource resource) { return values.at(static_cast<std::size_t>(resource)); }
  constexpr const T& operator[](Resource resource) const {
    return values.at(static_cast<std::size_t>(resource));
  }
  bool operator==(const PerResource&) const = default;
};

// Each in its resource's unit.
using Amounts = PerResource<double>;

constexpr Amounts& operator+=(Amounts& sum, const Amounts& more) {
  for (const Resource resource : all_resources) sum[resource] += more[resource];
  return sum;
}

constexpr Amounts operator*(Amounts amounts, double factor) {
  for (double& amount : amounts.values) amount *= factor;
  return amounts;
}

// Resource by resource.
constexpr Amounts operator*(Amounts amounts, const Amounts& factors) {
  for (const Resource resource : all_resources) amounts[resource] *= factors[resource];
  return amounts;
}

constexpr std::string_view to_string(Resource resource) {
  constexpr PerResource<std::string_view> names{{"decoder_throughput", "decoder_sessions", "link", "gpu_time",
                                                 "gpu_memory", "host_cpu", "host_memory", "descriptors"}};
  return names[resource];
}

constexpr std::string_view unit_of(Resource resource) {
  constexpr PerResource<std::string_view> units{
      {"ratio", "sessions", "bytes_per_second", "ratio", "bytes", "cores", "bytes", "descriptors"}};
  return units[resource];
}

}  // namespace ocelli
