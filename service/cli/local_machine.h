#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/resources/machine.h"
#include "service/cli/planning_commands.h"

namespace ocelli::cli {

// Says which it chose, on standard error.
std::unique_ptr<Device> open_local_device(const MachineFlags& flags, const DeviceOpener& open_device);

// Calibrates the device and searches for its limit on decoders, unless they are cached, and leaves it sharing
// decoders as the service would. Throws failed_precondition if that would disturb live cameras.
Machine local_machine(Device& device, const MachineFlags& flags);

// Throws unless the file could be written, and changes nothing: for before a long run.
void require_writable(const std::filesystem::path& path);

}  // namespace ocelli::cli
