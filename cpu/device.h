#pragma once

#include <memory>

#include "vision/device.h"

namespace ocelli::cpu {

// Turns OpenCV's own threading off, for the whole process.
std::unique_ptr<Device> open_device(const DeviceOptions& options = {});

}  // namespace ocelli::cpu
