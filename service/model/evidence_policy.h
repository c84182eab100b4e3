#pragma once

#include "vision/time.h"

namespace ocelli {

namespace v1 {
class Camera;
}

// What is kept of one camera's events.
struct EvidencePolicy {
  bool picture = false;
  bool clip = false;
  Seconds pre_roll{5};
  Seconds post_roll{5};

  // How much of its stream the engine must keep. The margin is for an event to reach the log, and the
  // recorder.
  Seconds history() const { return clip ? pre_roll + Seconds(3) : Seconds{}; }
};

// Throws InvalidSetting, with a path that starts at the camera.
EvidencePolicy evidence_policy(const v1::Camera& camera);

}  // namespace ocelli
