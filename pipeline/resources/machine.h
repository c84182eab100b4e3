#pragma once

#include "pipeline/resources/cost_model.h"
#include "pipeline/resources/resource_pool.h"
#include "vision/device_info.h"

namespace ocelli {

// One device and its host, with no camera running: all that is needed to plan for it elsewhere.
struct Machine {
  DeviceInfo device;
  CostModel costs;
  ResourceLimits limits;
  bool network_guessed = false;  // its limit is the speed of the cards, and not what an operator gave
};

}  // namespace ocelli
