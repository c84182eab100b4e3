#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/calibration/capacity_options.h"
#include "service/cli/planning_commands.h"

// What `capacity plan` and `capacity measure` have in common.
namespace ocelli::cli {

// Says which it chose, on standard error.
std::unique_ptr<Device> open_local_device(const MachineFlags& flags, const DeviceOpener& open_device);

CapacityOptions capacity_options_of(const MachineFlags& flags);
void announce_decoder_search();

// Throws unless the file could be written, and changes nothing: for before a long run.
void require_writable(const std::filesystem::path& path);

}  // namespace ocelli::cli
