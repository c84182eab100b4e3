#include "pipeline/base/periodic_task.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace ocelli {

PeriodicTask::PeriodicTask(std::string failure, Seconds interval, Step step)
    : failure_(std::move(failure)),
      interval_(interval),
      step_(std::move(step)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void PeriodicTask::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  wakes_.notify_one();
}

void PeriodicTask::run(const std::stop_token& stop) {
  for (std::string cause;;) {
    const auto due = Instant::clock::now() + interval_;
    try {
      step_(stop);
      cause.clear();
    } catch (const std::exception& error) {
      if (std::exchange(cause, error.what()) != error.what() && !stop.stop_requested())
        spdlog::warn("{}: {}", failure_, cause);
    }
    std::unique_lock lock(mutex_);
    wakes_.wait_until(lock, stop, due, [this] { return woken_; });
    if (!std::exchange(woken_, false) && stop.stop_requested()) return;
  }
}

}  // namespace ocelli
