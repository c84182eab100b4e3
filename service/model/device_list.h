#pragma once

#include <span>
#include <string>
#include <vector>

#include "service/model/device_choice.h"

namespace ocelli {

// Each text holds one or more of `auto`, `cpu`, `cuda` and `cuda:N`, between commas. `gpu` is the one that
// `auto` and `cuda` mean. Throws invalid_argument, with a message that follows the setting's name.
std::vector<DeviceChoice> parse_devices(std::span<const std::string> texts, int gpu,
                                        const DeviceOptions& options);

// With `every_gpu`, a choice that gives a GPU is followed by all the others.
std::vector<ChosenDevice> open_devices(std::span<const DeviceChoice> choices, bool every_gpu,
                                       const DeviceOpener& open_device);

}  // namespace ocelli
