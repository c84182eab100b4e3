#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/engine/engine_options.h"
#include "tests/pipeline/engine/hold.h"

namespace ocelli::testing {

// Keeps the events that it hears. Any thread may call it.
class RecordingListener : public EngineListener {
 public:
  void on_event(const Event& event) override {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  }
  void on_frame(const std::string&, const FrameReport&) override { hearing_frames.pass(); }
  void on_batch(int, const BatchTimings&) override {}
  void on_failure(const Error&) override { ++failures; }

  std::vector<Event> events() const {
    const std::lock_guard lock(mutex_);
    return events_;
  }
  std::optional<Event> latest(EventType type) const {
    std::optional<Event> found;
    for (const Event& event : events()) found = event.type == type ? event : found;
    return found;
  }

  std::atomic<int> failures = 0;
  Hold hearing_frames;

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

}  // namespace ocelli::testing
