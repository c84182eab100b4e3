#pragma once

#include <optional>

#include "service/fleet/camera_resource.h"
#include "vision/time.h"

namespace ocelli::fleet {

// Decides when one camera's status is worth a write, each of which costs etcd a commit and every controller
// an event. Retries, drifting figures and jitter in a profile are no change. A camera that flaps is soon held
// to one write in `refill`, which says how it then is. One thread at a time.
class StatusDamper {
 public:
  static constexpr double burst = 8;
  static constexpr Seconds refill{20};

  // What to write in place of `stored`, if anything.
  std::optional<CameraStanding> due(const CameraStanding& stored, CameraStanding seen, Instant now) const;
  void written(Instant now);

 private:
  double allowance(Instant now) const;

  double left_ = burst;
  Instant last_;
};

}  // namespace ocelli::fleet
