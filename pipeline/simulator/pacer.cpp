#include "pipeline/simulator/pacer.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace ocelli {

void Pacer::add(const std::shared_ptr<SimulatedFeed>& feed) {
  const std::lock_guard lock(mutex_);
  queue_.emplace(feed->due(), feed);
  ++feeds_;
  added_.notify_one();
}

int Pacer::feeds() const {
  const std::lock_guard lock(mutex_);
  return feeds_;
}

void Pacer::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "simulator");
  // Real cameras do not slow down when their receiver is overloaded. Without the privilege, nothing changes.
  constexpr int niceness = -15;
  setpriority(PRIO_PROCESS, gettid(), niceness);

  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const Instant due = queue_.begin()->first;
    const Instant now = std::chrono::steady_clock::now();
    if (now < due) {
      added_.wait_until(lock, stop, due, [&] { return queue_.begin()->first < due; });
      continue;
    }
    auto entry = queue_.extract(queue_.begin());
    lock.unlock();
    std::optional<Instant> again;
    if (const auto feed = entry.mapped().lock(); feed && feed->advance(now)) again = feed->due();
    lock.lock();
    if (again) {
      entry.key() = *again;
      queue_.insert(std::move(entry));
    } else {
      --feeds_;
    }
  }
}

}  // namespace ocelli
