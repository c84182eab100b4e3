#pragma once

#include <span>

#include "pipeline/resources/correction.h"
#include "pipeline/resources/costs.h"
#include "pipeline/resources/report.h"
#include "pipeline/resources/resource_pool.h"

namespace ocelli {

// Starting and collecting a GPU's batches takes about so much however little they hold. It is set aside until
// the cores are measured, from when the cameras' costs include it.
inline constexpr double batching_cores = 0.5;

// A running camera's share.
struct Booking {
  CameraCost cost;
  DecodeRoute route = DecodeRoute::none;  // `none` is the one that it would be given
};

// All that has been measured of a running device's resources at one moment.
struct DeviceCapacity {
  Amounts limit;  // 0 for a resource that the device lacks
  // The limit on decoder sessions is only a lower bound. Below assumed_decoder_limit, that takes its place.
  bool sessions_at_least = false;
  Correction correction;
  double headroom = 0;
  int watermark = 0;  // as in ResourceLimits

  ResourceLimits limits() const;

  // Costs are as corrected. `neighbours` is what the host's other devices have reserved.
  CapacityReport report(std::span<const Booking> running, const CameraCost& wanted,
                        const Amounts& neighbours = {}) const;
};

// The share of every limit to leave free, where the operator asks for `wanted`.
double headroom_for(double wanted, bool gpu, const Correction& correction);

}  // namespace ocelli
