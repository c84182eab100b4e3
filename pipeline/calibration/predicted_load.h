#pragma once

#include <span>

#include "pipeline/engine/status.h"
#include "pipeline/resources/cost_model.h"
#include "vision/settings.h"

namespace ocelli {

// One of an engine's cameras, in any state, with the settings that it was given.
struct RunningCamera {
  CameraStatus status;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  Seconds history{};
};

// What a cost model says of a device's cameras. One that has never streamed counts for nothing.
struct PredictedLoad {
  Amounts committed;           // by all that are not parked: a camera that is offline keeps its share
  Amounts streaming;           // by those that deliver frames now
  double simulator_cores = 0;  // the part of `streaming` that another process takes
};

// `sharing` is whether the device's streams may share decoders.
PredictedLoad predict_load(const CostModel& model, std::span<const RunningCamera> cameras, bool sharing);

}  // namespace ocelli
