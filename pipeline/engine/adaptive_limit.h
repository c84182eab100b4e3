#pragma once

#include <optional>

#include "vision/time.h"

namespace ocelli {

// How much of one resource the cameras may ask for. It is cut at once to less than what was served. It leaps
// up where the resource is measured to have room, and otherwise rises in steps, ever more rarely while those
// bring the overload back. One thread at a time.
class AdaptiveLimit {
 public:
  static constexpr std::chrono::seconds first_hold{10};  // from a cut to the first step up
  static constexpr std::chrono::seconds longest_hold{320};
  static constexpr std::chrono::seconds between_steps{8};  // long enough for a small excess to show

  // Of the latest interval.
  struct Reading {
    double served = 0;  // in a second
    double use = 0;     // how busy the resource was, on any scale; only compared with its use when short
  };

  // Empty while there is no limit.
  std::optional<double> amount() const { return amount_; }

  // The resource is short, of `budgeted`. Less than `least` would shed cameras too early.
  void cut(Instant now, Reading reading, double budgeted, double least);
  // The resource keeps up. `limiting` says whether any camera is shed for it.
  void relax(Instant now, Reading reading, bool limiting);

 private:
  void leap(Instant now, Reading reading);

  std::optional<double> amount_;
  std::chrono::seconds hold_ = first_hold;
  double step_ = 0;
  Instant next_step_;
  std::optional<Instant> last_rise_;  // since the last cut
  bool leapt_ = false;                // that rise was a leap
  double full_use_ = 0;
  double trust_ = 1;  // in the measure of use; it falls with each leap that was too far
  Reading calm_sum_;
  int calm_intervals_ = 0;
};

}  // namespace ocelli
