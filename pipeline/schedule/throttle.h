#pragma once

#include <optional>

#include "vision/time.h"

namespace ocelli {

// How much of one resource the cameras may ask for. It is cut at once to less than what was served, and
// raised in steps, ever more rarely while raising it brings the overload back. One thread at a time.
class Throttle {
 public:
  static constexpr std::chrono::seconds first_hold{10};  // from a cut to the first step up
  static constexpr std::chrono::seconds longest_hold{160};
  static constexpr std::chrono::seconds between_steps{8};  // long enough for a small excess to show

  // Empty while there is no limit.
  std::optional<double> amount() const { return amount_; }

  // The resource is short: of `granted` it has `served`. Less than `least` would shed cameras that keep up.
  void cut(Instant now, double granted, double served, double least);
  // The resource keeps up. `limiting` says whether any camera is shed for it.
  void relax(Instant now, bool limiting);

 private:
  std::optional<double> amount_;
  std::chrono::seconds hold_ = first_hold;
  double step_ = 0;
  Instant next_step_;
  std::optional<Instant> last_step_;  // since the last cut
};

}  // namespace ocelli
