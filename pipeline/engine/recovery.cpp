#include "pipeline/engine/recovery.h"

#include <algorithm>
#include <utility>

namespace ocelli {

bool Recovery::follow(const AccessUnit& unit, bool restarts) {
  if (unit.keyframe) {
    fresh_ = restarts || after_partial_;
    partial_left_ = restarts ? unit.recovery_frames : std::min(partial_left_, unit.recovery_frames);
  }
  if (partial_left_ > 0) {
    --partial_left_;
    after_partial_ = true;
    return false;
  }
  if (std::exchange(after_partial_, false)) {
    first_whole_ = unit.time;
  } else if (!unit.b_frame) {
    first_whole_.reset();
  }
  return !first_whole_ || unit.time >= *first_whole_;
}

}  // namespace ocelli
