#include "pipeline/engine/opening_rush.h"

namespace ocelli {

bool OpeningRush::opened(Instant now, bool others_wait) {
  const std::lock_guard lock(mutex_);
  if (now - latest_ > longest_pause) openings_ = 0;
  latest_ = now;
  if (++openings_ <= exempt) return false;
  disturbs_until_ = now + longest_pause + aftermath;
  if (others_wait) holds_until_ = now + longest_pause;
  return now < holds_until_;
}

bool OpeningRush::holds(Instant now, Seconds backlog) const {
  constexpr Seconds fresh{0.1};
  const std::lock_guard lock(mutex_);
  return now < holds_until_ || (backlog > fresh && now < holds_until_ + keyframe_patience);
}

bool OpeningRush::disturbs(Instant now) const {
  const std::lock_guard lock(mutex_);
  return now < disturbs_until_;
}

}  // namespace ocelli
