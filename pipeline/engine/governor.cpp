#include "pipeline/engine/governor.h"

#include <pthread.h>

#include <condition_variable>
#include <mutex>

namespace ocelli {

Governor::Governor(const DeviceInfo& device, Probes probes)
    : probes_(std::move(probes)),
      policy_(device),
      thread_([this](const std::stop_token& stop) { run(stop); }) {
  pthread_setname_np(thread_.native_handle(), "governor");
}

void Governor::run(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  Instant then = std::chrono::steady_clock::now();
  Totals before = probes_.totals();
  while (!stopped.wait_for(lock, stop, ShedPolicy::interval, [&] { return stop.stop_requested(); })) {
    const Instant now = std::chrono::steady_clock::now();
    const Totals after = probes_.totals();
    const Seconds interval = now - then;
    govern(now, {.interval = interval,
                 .occupied = 1 - (after.idle - before.idle) / interval,
                 .busy = (after.timings.busy - before.timings.busy) / interval,
                 .uploading = (after.timings[Stage::upload] - before.timings[Stage::upload]) / interval});
    then = now;
    before = after;
  }
}

void Governor::govern(Instant now, const DeviceLoad& device) {
  std::vector<std::shared_ptr<Feed>> streaming;
  std::vector<CameraLoad> loads;
  for (std::shared_ptr<Feed>& feed : probes_.feeds()) {
    if (auto load = feed->take_load()) {
      loads.push_back(std::move(*load));
      streaming.push_back(std::move(feed));
    } else {
      feed->grant({});
    }
  }
  const std::vector<Grant> grants = policy_.decide(now, device, loads);
  for (std::size_t i = 0; i < grants.size(); ++i) streaming[i]->grant(grants[i]);
}

}  // namespace ocelli
