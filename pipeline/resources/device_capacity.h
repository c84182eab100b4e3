#pragma once

#include <span>

#include "pipeline/resources/correction.h"
#include "pipeline/resources/cost_model.h"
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

// The busy share at which to book cameras' looks: the model's, or as much of it as there is time for. Looks
// that do not fit are missed, so they leave no room for more cameras, but cost no running one its place.
// `booked` is the sum of the cameras' costs under `model`, and of what neighbours have reserved.
double bookable_share(const CostModel& model, const ResourceLimits& limits, const Amounts& booked);

// The share of every limit to leave free, where the operator asks for `wanted`.
double headroom_for(double wanted, bool gpu, const Correction& correction);

}  // namespace ocelli
