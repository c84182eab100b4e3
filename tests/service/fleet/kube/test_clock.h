#pragma once

#include <atomic>

#include "service/fleet/kube/clock.h"

namespace ocelli::testing {

// Moves only when told to. Any thread may call it.
class TestClock {
 public:
  kube::Clock reader() const {
    return [this] { return Instant(std::chrono::seconds(seconds_)); };
  }
  void advance(int seconds) { seconds_ += seconds; }

 private:
  std::atomic<int> seconds_ = 1000;
};

}  // namespace ocelli::testing
