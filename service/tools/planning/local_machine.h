#pragma once

#include <functional>

#include "pipeline/calibration/capacity_options.h"
#include "pipeline/resources/machine.h"
#include "vision/device.h"

namespace ocelli {

// Calibrates the device and searches for its limit on decoders, unless they are cached, and leaves it sharing
// decoders as the service would. `before_search` is called if that search, of up to a minute, lies ahead.
// Throws failed_precondition if calibration would disturb live cameras.
Machine local_machine(Device& device, const CapacityOptions& options,
                      const std::function<void()>& before_search);

}  // namespace ocelli
