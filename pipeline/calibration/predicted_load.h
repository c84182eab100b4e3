#pragma once

#include <span>

#include "pipeline/calibration/running_camera.h"
#include "pipeline/resources/cost_model.h"

namespace ocelli {

// What a cost model says of a device's cameras. One that has never streamed counts for nothing.
struct PredictedLoad {
  Amounts committed;           // by all that are not parked: a camera that is offline keeps its share
  Amounts streaming;           // by those that deliver frames now
  double simulator_cores = 0;  // the part of `streaming` that another process takes
};

// `sharing` is whether the device's streams may share decoders.
PredictedLoad predict_load(const CostModel& model, std::span<const RunningCamera> cameras, bool sharing);

}  // namespace ocelli
