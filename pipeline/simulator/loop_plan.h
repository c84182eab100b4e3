#pragma once

#include <vector>

#include "pipeline/simulator/simulator_clip.h"

namespace ocelli {

// A camera's loop, counted in pictures. A long idle time is not encoded in full: a few groups of its pictures
// are repeated, so that minutes take no longer to prepare than seconds.
class LoopPlan {
 public:
  LoopPlan(const CameraEncoding& encoding, double fps);

  int group() const { return group_; }  // from one keyframe to the next
  int start() const { return start_; }
  int encoded_idle() const { return idle_ - repeats_ * group_; }

  // Throws `damaged` unless `encoded` follows this plan.
  std::vector<AccessUnit> whole_loop(std::vector<AccessUnit> encoded) const;

 private:
  double fps_;
  int group_;
  int start_;
  int idle_;
  int repeats_;  // groups that are not encoded
};

}  // namespace ocelli
