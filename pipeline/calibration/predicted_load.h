#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pipeline/engine/status.h"
#include "pipeline/resources/cost_model.h"
#include "pipeline/resources/device_capacity.h"

namespace ocelli {

// One of an engine's cameras, in any state, with the settings that it was given.
struct RunningCamera {
  CameraStatus status;
  Workload workload;  // as it is booked, but for its `stream`
  // What it has room for, which may be more than it sends now. Without these, its status stands for them.
  std::optional<StreamInfo> booked;
  DecodeRoute booked_route = DecodeRoute::none;
};

// Of all that are not parked: a camera that is offline keeps its share, and one of unknown stream has none.
std::vector<Booking> bookings_of(const CostModel& model, std::span<const RunningCamera> cameras);

// What a cost model without scales says of the cameras that deliver frames now, at their present rates.
struct PredictedLoad {
  Amounts streaming;           // without decoding in software, looks, pictures and recording
  double software_cores = 0;   // for that
  double simulator_cores = 0;  // the part of `streaming` that another process takes
  double capture_cores = 0;    // as in Observation, with the simulator's
  double evidence_booked = 0;  // as in Observation
  double unmetered = 0;        // as in Observation
  int looking_cameras = 0;     // these two as in LookUse
  double busy_looks = 0;
};

PredictedLoad predict_load(CostModel model, std::span<const RunningCamera> cameras);

// The time that a camera took to decode in software, and what calibration says of the same frames.
struct SoftwareUse {
  Seconds measured{};
  Seconds calibrated{};
};

// Since its counters were `before`. Empty unless most frames were decoded so, as keyframes alone cost more.
std::optional<SoftwareUse> software_use(const CostModel& model, const FrameCounters& before,
                                        const CameraStatus& camera);

}  // namespace ocelli
