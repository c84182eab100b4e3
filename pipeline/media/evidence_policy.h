#pragma once

#include "vision/time.h"

namespace ocelli {

// What is kept of one camera's events.
struct EvidencePolicy {
  bool picture = false;
  bool clip = false;
  Seconds pre_roll{5};
  Seconds post_roll{5};
  Seconds max_event{3600};

  bool any() const { return picture || clip; }
  // How much of each stream stays in memory. The margin is for the time that an event takes to be raised, and
  // for a stream that runs ahead of the other.
  Seconds history() const { return any() ? Seconds(3) + (clip ? pre_roll : Seconds{}) : Seconds{}; }
  auto operator<=>(const EvidencePolicy&) const = default;
};

}  // namespace ocelli
