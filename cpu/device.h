#pragma once

#include <memory>

#include "vision/device.h"

namespace ocelli::cpu {

std::unique_ptr<Device> open_device(const DeviceOptions& options = {});

}  // namespace ocelli::cpu
