#pragma once

#include <optional>
#include <string>

#include "pipeline/resources/costs.h"
#include "pipeline/resources/reservation.h"
#include "pipeline/resources/workload.h"

namespace ocelli {

enum class DeviceKind;

// What one frame takes, in each resource's unit times seconds. Shedding frames saves this and nothing else.
struct FrameCost {
  Amounts decoded;
  Amounts analysed;
};

// Says what cameras cost on one device, from numbers alone, so also for a device that is not here.
struct CostModel {
  std::string device;  // its name, for errors
  Calibration calibration;
  DecoderCaps caps;
  Amounts scale = Amounts::all(1);  // of every cost, from what real cameras were seen to take
  bool simulated = false;           // a simulator on the same host sends the cameras, and takes CPU too

  // For a device that nobody has calibrated: its frames' costs are roughly in the right proportions.
  static CostModel typical(DeviceKind kind);

  // These two take `none` for the route that the camera would have on an idle device, and cost no decoding on
  // a route that was not calibrated.
  FrameCost frame_cost(const StreamInfo& stream, const AnalysisSettings& settings, DecodeRoute route) const;
  Amounts cost(const Workload& workload, DecodeRoute route) const;

  // On every route that is open to it. Empty if its choice of decoder cannot take the stream.
  std::optional<CameraCost> costs(const Workload& workload) const;
  // Throws `unsupported` instead.
  CameraCost require_costs(const Workload& workload) const;

  // The part of a camera's host_cpu that the simulator takes, before scaling.
  double simulator_cores(const StreamInfo& stream) const;
};

}  // namespace ocelli
