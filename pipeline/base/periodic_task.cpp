#include "pipeline/base/periodic_task.h"

#include <utility>

namespace ocelli {

PeriodicTask::PeriodicTask(std::string failure, Seconds interval, Step step)
    : failures_(std::move(failure)),
      interval_(interval),
      step_(std::move(step)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void PeriodicTask::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  wakes_.notify_one();
}

void PeriodicTask::run(const std::stop_token& stop) {
  for (;;) {
    const auto due = Instant::clock::now() + interval_;
    try {
      step_(stop);
      failures_.succeeded();
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) failures_.failed(error.what(), Instant::clock::now());
    }
    std::unique_lock lock(mutex_);
    wakes_.wait_until(lock, stop, due, [this] { return woken_; });
    if (!std::exchange(woken_, false) && stop.stop_requested()) return;
  }
}

}  // namespace ocelli
