#include "pipeline/calibration/metered_simulator.h"

#include <ctime>
#include <filesystem>
#include <utility>

namespace ocelli {
namespace {

std::set<int> thread_ids() {
  std::set<int> ids;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    ids.insert(std::stoi(entry.path().filename()));
  }
  return ids;
}

// What pthread_getcpuclockid() gives, from the kernel's id of the thread.
clockid_t cpu_clock(int thread) {
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U);
}

}  // namespace

MeteredSimulator::MeteredSimulator(std::vector<AccessUnit> clip, const SimulatorOptions& options)
    : threads_(thread_ids()), simulator_(std::move(clip), options) {
  for (const int earlier : std::exchange(threads_, thread_ids())) threads_.erase(earlier);
}

Seconds MeteredSimulator::cpu_time() const {
  Seconds sum{};
  for (const int thread : threads_) {
    timespec time{};
    if (clock_gettime(cpu_clock(thread), &time) != 0) continue;
    sum += std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return sum;
}

}  // namespace ocelli
