#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "vision/time.h"

namespace ocelli {

// Measures the time that the service can vouch for: that in which it was running. Events age by this, so no
// wrong wall clock, and no long stay in a backup, can make them old. One thread uses it.
class AgeClock {
 public:
  using Duration = std::chrono::microseconds;
  // It is read every few seconds, so a longer step is a machine that was suspended, or a clock that leapt.
  static constexpr Duration longest_step = std::chrono::minutes(1);

  explicit AgeClock(Instant start) : latest_(start) {}

  // All that has passed since the latest clear().
  Duration elapsed(Instant now) {
    const auto step = std::chrono::round<Duration>(now - std::exchange(latest_, now));
    return elapsed_ += std::clamp(step, Duration::zero(), longest_step);
  }
  // Once that has been added to the stored reading.
  void clear() { elapsed_ = {}; }

 private:
  Instant latest_;
  Duration elapsed_{};
};

}  // namespace ocelli
