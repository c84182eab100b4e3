#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

namespace ocelli {

// Cores by Linux's numbers.
using Cores = std::set<int>;

// Of every so many cores, one may be left to a GPU's interrupts.
inline constexpr int cores_to_spare_one = 4;

// Follows which cores take the interrupts of the host's NVIDIA GPUs. One thread at a time.
class InterruptCores {
 public:
  explicit InterruptCores(std::filesystem::path sysfs = "/sys") : sysfs_(std::move(sysfs)) {}

  // For each GPU, the core that took most of its latest interrupts. They are at most a quarter of `allowed`,
  // those of the busiest GPUs first.
  Cores among(const Cores& allowed);

 private:
  struct Gpu {
    std::vector<std::uint64_t> counts;  // by core
    int core = -1;
    std::uint64_t latest = 0;  // on that core, since the look before
  };

  void look_at(const std::filesystem::path& gpu);

  const std::filesystem::path sysfs_;
  std::map<std::filesystem::path, Gpu> gpus_;
};

Cores process_affinity();
// Of every thread, and so of those that they start.
void set_process_affinity(const Cores& cores);

// Keeps the process off those cores for the rest of its life. Call it before anything counts the cores.
//
// The hardware decoders interrupt for their pictures, and in a virtual machine that can take nearly all of a
// core's time. Linux takes the core for idle all the same, and a thread that it puts there all but stands
// still for tenths of a second.
void leave_cores_to_gpu_interrupts();

}  // namespace ocelli
