#pragma once

#include "vision/settings.h"

namespace ocelli {

// A local maximum is a weak edge when its magnitude is above `low`, and a strong one above `high`. The
// magnitude is |dx| + |dy|, or dx * dx + dy * dy for the L2 gradient.
struct CannyThresholds {
  int low = 0;
  int high = 0;

  bool operator==(const CannyThresholds&) const = default;
};

// As cv::Canny derives them. Valid thresholds are ordered and never negative, so truncating is its floor.
constexpr CannyThresholds canny_thresholds(const EdgeSettings& edges) {
  if (!edges.l2_gradient) return {static_cast<int>(edges.low), static_cast<int>(edges.high)};
  return {static_cast<int>(edges.low * edges.low), static_cast<int>(edges.high * edges.high)};
}

}  // namespace ocelli
