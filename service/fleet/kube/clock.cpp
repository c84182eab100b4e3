#include "service/fleet/kube/clock.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <condition_variable>
#include <ctime>
#include <mutex>
#include <random>

namespace ocelli::kube {

Instant since_boot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return Instant(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

bool sleep_for(Seconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
  return !stop.stop_requested();
}

Seconds jittered(Seconds span) {
  std::random_device random;
  return span * std::uniform_real_distribution(0.5, 1.0)(random);
}

std::string micro_time_now() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
}

}  // namespace ocelli::kube
