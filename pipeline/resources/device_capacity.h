#pragma once

#include "pipeline/resources/correction.h"
#include "pipeline/resources/report.h"
#include "pipeline/resources/resource_pool.h"

namespace ocelli {

// All that has been measured of a running device's resources at one moment.
struct DeviceCapacity {
  Amounts limit;                   // 0 for a resource that the device lacks
  bool sessions_at_least = false;  // the limit on decoder sessions is only a lower bound
  Correction correction;
  double headroom = 0;
  int watermark = 0;  // as in ResourceLimits

  ResourceLimits limits() const;

  // `committed` is the sum of the running cameras' costs. It and `wanted` are as calibrated, not corrected.
  CapacityReport report(const Amounts& committed, CameraCost wanted) const;
};

// The share of every limit to leave free, where the operator asks for `wanted`.
double headroom_for(double wanted, bool gpu, const Correction& correction);

}  // namespace ocelli
