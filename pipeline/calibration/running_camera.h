#pragma once

#include "pipeline/engine/status.h"
#include "vision/settings.h"

namespace ocelli {

// One of an engine's cameras, in any state, with the settings that it was given.
struct RunningCamera {
  CameraStatus status;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  Seconds history{};
};

}  // namespace ocelli
