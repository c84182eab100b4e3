#pragma once

#include <string>

#include "service/model/device_choice.h"
#include "tests/pipeline/engine/watched_device.h"

namespace ocelli::testing {

// The first is `cpu`, and the second `cpu-2`.
inline ChosenDevice numbered_cpu(int number, const DeviceOptions& options) {
  if (number == 1) return {cpu::open_device(options)};
  auto device = std::make_unique<WatchedDevice>();
  device->real = cpu::open_device(options);
  device->claimed_info = device->real->info();
  device->claimed_info.id += "-" + std::to_string(number);
  return {std::move(device)};
}

}  // namespace ocelli::testing
