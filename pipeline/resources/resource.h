#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace ocelli {

// What cameras use up. Each has a row in `resource_table`, in this order.
enum class Resource {
  decoder_throughput,  // share of the hardware decoders' time: the limit is 1
  decoder_sessions,    // open hardware decoders
  link,                // from host to device
  gpu_time,            // share of the GPU's time, in full batches: the limit is 1
  gpu_memory,
  host_cpu,
  host_memory,
  descriptors,    // open files and sockets
  looks,          // of the detector, on a device that has one
  network,        // that brings the streams in
  clip_encoders,  // the threads that blank privacy areas in clips
};

struct ResourceTraits {
  std::string_view name;  // as in the API, metrics and reports
  std::string_view unit;
  bool of_host = false;  // all the devices of a process draw on one limit
};

inline constexpr std::array resource_table = {
    ResourceTraits{"decoder_throughput", "ratio"},  ResourceTraits{"decoder_sessions", "sessions"},
    ResourceTraits{"link", "bytes_per_second"},     ResourceTraits{"gpu_time", "ratio"},
    ResourceTraits{"gpu_memory", "bytes"},          ResourceTraits{"host_cpu", "cores", true},
    ResourceTraits{"host_memory", "bytes", true},   ResourceTraits{"descriptors", "descriptors", true},
    ResourceTraits{"looks", "looks_per_second"},    ResourceTraits{"network", "bits_per_second", true},
    ResourceTraits{"clip_encoders", "cores", true},
};

inline constexpr auto all_resources = [] {
  std::array<Resource, resource_table.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all.at(i) = static_cast<Resource>(i);
  return all;
}();

constexpr std::string_view to_string(Resource resource) {
  return resource_table.at(static_cast<std::size_t>(resource)).name;
}

constexpr std::string_view unit_of(Resource resource) {
  return resource_table.at(static_cast<std::size_t>(resource)).unit;
}

constexpr bool of_host(Resource resource) {
  return resource_table.at(static_cast<std::size_t>(resource)).of_host;
}

// One value for each resource.
template <typename T>
struct PerResource {
  std::array<T, all_resources.size()> values{};

  static constexpr PerResource all(T value) {
    PerResource each;
    each.values.fill(value);
    return each;
  }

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

constexpr Amounts& operator-=(Amounts& sum, const Amounts& less) {
  for (const Resource resource : all_resources) sum[resource] -= less[resource];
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

constexpr Amounts host_part(Amounts amounts) {
  for (const Resource resource : all_resources) {
    if (!of_host(resource)) amounts[resource] = 0;
  }
  return amounts;
}

}  // namespace ocelli
