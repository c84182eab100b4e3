#pragma once

#include "pipeline/media/evidence_policy.h"

namespace ocelli {

namespace v1 {
class Camera;
}

// Throws InvalidSetting, with a path that starts at the camera.
EvidencePolicy evidence_policy(const v1::Camera& camera);

}  // namespace ocelli
