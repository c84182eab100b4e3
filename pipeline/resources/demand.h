#pragma once

#include <cstddef>

#include "pipeline/resources/costs.h"
#include "pipeline/resources/resource.h"
#include "pipeline/resources/workload.h"

namespace ocelli {

// Of a shared decoder. A stream that does not say has one reference frame, as most cameras do.
int surfaces_of(const StreamProfile& stream);

// What one camera takes of every resource on one route, before any correction. `model_bytes` is the size of
// its background model.
Amounts demand_of(const Calibration& calibration, const Workload& workload, DecodeRoute route,
                  std::size_t model_bytes, int streams_per_decoder = 1);

}  // namespace ocelli
