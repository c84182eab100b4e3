#pragma once

#include <optional>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/resources/machine.h"

namespace ocelli {

struct PlanOptions {
  double headroom = 0.1;
  int spare = 1;                // devices, to stand in for one that fails
  std::optional<double> cores;  // of each device's host, if not those of the machine
  bool simulated = false;       // as in CostModel
  bool share_decoders = true;
};

// How many machines like this one the mix needs. Throws what devices_needed() does.
v1::Plan make_plan(Machine machine, const v1::Mix& mix, const PlanOptions& options);

}  // namespace ocelli
