#pragma once

#include <cstddef>

#include "pipeline/capacity/costs.h"
#include "pipeline/capacity/resource.h"
#include "pipeline/capacity/workload.h"

namespace ocelli {

// What one camera takes of every resource on one route, before any correction. `model_bytes` is the size of
// its background model.
Amounts demand_of(const Calibration& calibration, const Workload& workload, DecodeRoute route,
                  std::size_t model_bytes);

}  // namespace ocelli
