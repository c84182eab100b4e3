#pragma once

#include <memory>

#include "vision/device.h"

namespace ocelli::cuda {

// Throws `unavailable`, with the cause, when there is no driver or no such GPU, and `failed_precondition`
// for a GPU that cannot be used.
std::unique_ptr<Device> open_device(int ordinal, const DeviceOptions& options = {});

}  // namespace ocelli::cuda
