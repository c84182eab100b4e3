#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "vision/device.h"

namespace ocelli {

inline constexpr int max_gpu = 63;

struct DeviceChoice {
  std::optional<DeviceKind> kind;  // empty takes the GPU if there is one
  int gpu = 0;
  DeviceOptions options;
};

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string explanation;  // of what was chosen, and why if it is the CPU for want of a GPU
  std::string alias;        // such as cuda:0
};

// Only main() knows the devices. Throws if the kind asked for is not there.
using DeviceOpener = std::function<ChosenDevice(const DeviceChoice&)>;

}  // namespace ocelli
