#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "pipeline/calibration/capacity_options.h"
#include "service/cli/command.h"

// What `capacity plan` and `capacity measure` have in common.
namespace ocelli::cli {

// Unlike Flag::range(), it refuses NaN.
template <typename Number>
void add_number(const Command& command, const char* name, Number& value, double low, double high,
                const char* help) {
  command.number(name, value, help).parsed_by([low, high](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    if (number >= low && number <= high) return;
    throw Error(ErrorCode::invalid_argument, fmt::format("must be from {:g} to {:g}", low, high));
  });
}

// The device of this machine, and where its calibration is cached.
struct MachineFlags {
  std::string device = "auto";
  int gpu = 0;
  std::string state;
  bool share_decoders = true;
};

void add_machine(const Command& command, MachineFlags& flags);
// Says which it chose, on standard error.
std::unique_ptr<Device> open_local_device(const MachineFlags& flags, const DeviceOpener& open_device);

CapacityOptions capacity_options_of(const MachineFlags& flags);
void announce_decoder_search();

// Throws unless the file could be written, and changes nothing: for before a long run.
void require_writable(const std::filesystem::path& path);

}  // namespace ocelli::cli
