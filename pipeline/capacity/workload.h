#pragma once

#include "pipeline/decode/decode_route.h"
#include "pipeline/media/profile.h"
#include "pipeline/schedule/status.h"
#include "vision/settings.h"

namespace ocelli {

// Everything that a camera's cost depends on.
struct Workload {
  StreamProfile stream;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  Seconds history{};  // of its stream, kept for clips
};

// One of an engine's cameras, in any state, with the settings that it was given.
struct RunningCamera {
  CameraStatus status;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  Seconds history{};
};

}  // namespace ocelli
