#include "pipeline/calibration/ramp_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ocelli {

RampSearch::RampSearch(int estimate, int most, double precision)
    : precision_(precision), high_(std::max(most, 1) + 1), next_(std::clamp(estimate, 1, high_ - 1)) {}

void RampSearch::record(StepOutcome outcome) {
  const int tried = next_.value();
  if (outcome == StepOutcome::invalid && !std::exchange(retried_, true)) return;
  if (outcome == StepOutcome::real_time) {
    low_ = tried;
  } else {
    high_ = tried;
    high_is_seen_ = true;
    high_is_valid_ = outcome == StepOutcome::behind;
  }
  if (high_ - low_ <= (high_is_seen_ ? std::max(1.0, precision_ * low_) : 1)) return next_.reset();

  double next = (low_ + high_) / 2.0;
  if (!high_is_seen_) next = low_ * (1 + stride_);
  if (low_ == 0) next = high_ / (1 + stride_);
  stride_ = std::min(2 * stride_, 1.0);
  next_ = std::clamp(static_cast<int>(std::lround(next)), low_ + 1, high_ - 1);
}

}  // namespace ocelli
