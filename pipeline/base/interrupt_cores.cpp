#include "pipeline/base/interrupt_cores.h"

#include <fmt/ranges.h>
#include <sched.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "pipeline/base/periodic_task.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// None for a folder that is missing, as these are without a GPU.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), {}};
}

// The cores that the process has given up, and those that it runs on. One thread at a time.
class Confinement {
 public:
  void update() {
    Cores allowed = process_affinity();
    allowed.insert(left_.begin(), left_.end());
    const Cores before = std::exchange(left_, interrupts_.among(allowed));
    if (left_ == before) return;
    std::erase_if(allowed, [this](int core) { return left_.contains(core); });
    set_process_affinity(allowed);
    spdlog::debug("cores left to the GPUs' interrupts: {}", left_);
  }

 private:
  InterruptCores interrupts_;
  Cores left_;
};

}  // namespace

// Containers hide /proc/interrupts, but not these files.
void InterruptCores::look_at(const fs::path& gpu) {
  std::vector<std::uint64_t> counts;
  for (const fs::path& vector : entries_of(gpu / "msi_irqs")) {
    std::ifstream file(sysfs_ / "kernel/irq" / vector.filename() / "per_cpu_count");
    for (std::uint64_t core = 0, count = 0; file >> count; ++core, file.ignore()) {
      if (core == counts.size()) counts.push_back(0);
      counts[core] += count;
    }
  }
  Gpu& seen = gpus_[gpu];
  seen.counts.resize(counts.size());
  seen.latest = 0;
  for (std::size_t core = 0; core < counts.size(); ++core) {
    if (counts[core] <= seen.counts[core] + seen.latest) continue;
    seen.core = static_cast<int>(core);
    seen.latest = counts[core] - seen.counts[core];
  }
  seen.counts = std::move(counts);
}

Cores InterruptCores::among(const Cores& allowed) {
  for (const fs::path& gpu : entries_of(sysfs_ / "bus/pci/drivers/nvidia")) look_at(gpu);
  std::multimap<std::uint64_t, int, std::greater<>> busiest;
  for (const Gpu& gpu : std::views::values(gpus_)) busiest.emplace(gpu.latest, gpu.core);
  Cores cores;
  for (const int core : std::views::values(busiest)) {
    if (allowed.contains(core) && cores.size() < allowed.size() / cores_to_spare_one) cores.insert(core);
  }
  return cores;
}

Cores process_affinity() {
  cpu_set_t set{};
  sched_getaffinity(getpid(), sizeof set, &set);
  Cores cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.insert(core);
  }
  return cores;
}

void set_process_affinity(const Cores& cores) {
  cpu_set_t set{};
  for (const int core : cores) CPU_SET(core, &set);
  // It fails for a thread that has just ended.
  for (const fs::path& thread : entries_of("/proc/self/task"))
    sched_setaffinity(std::stoi(thread.filename()), sizeof set, &set);
}

void leave_cores_to_gpu_interrupts() {
  static const PeriodicTask following = [] {
    Confinement confinement;
    confinement.update();
    // The driver, or irqbalance, may move them.
    return PeriodicTask("cannot follow the GPUs' interrupts", Seconds(1),
                        [confinement](const auto&) mutable { confinement.update(); });
  }();
}

}  // namespace ocelli
