#pragma once

#include "pipeline/media/profile.h"
#include "vision/decoder_caps.h"
#include "vision/settings.h"
#include "vision/time.h"

namespace ocelli {

// Everything that a camera's cost depends on.
struct Workload {
  StreamInfo stream;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  Seconds history{};           // of its stream, kept for clips
  double software_excess = 1;  // how many times dearer than others like it it was seen to be in software
};

}  // namespace ocelli
