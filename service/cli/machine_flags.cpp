#include "service/cli/machine_flags.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "service/cli/output.h"
#include "service/config/serve_options.h"

namespace ocelli::cli {

void add_machine(const Command& command, MachineFlags& flags) {
  command.choice("--device", flags.device, {"auto", "cpu", "cuda"}, "auto takes the GPU if there is one");
  add_number(command, "--gpu", flags.gpu, 0, max_gpu, "Which GPU, counted from 0");
  command.text("--state", flags.state, "DIR", "Where calibration is cached [~/.local/state/ocelli]");
  command.toggle_off("--no-sharing", flags.share_decoders, "Give every stream its own decoder");
}

std::unique_ptr<Device> open_local_device(const MachineFlags& flags, const DeviceOpener& open_device) {
  DeviceChoice choice;
  choice.gpu = flags.gpu;
  if (flags.device != "auto") choice.kind = flags.device == "cpu" ? DeviceKind::cpu : DeviceKind::cuda;
  auto chosen = open_device(choice);
  remark(chosen.explanation);
  return std::move(chosen.device);
}

CapacityOptions capacity_options_of(const MachineFlags& flags) {
  const auto state = flags.state.empty() ? to_options({}).state : std::filesystem::path(flags.state);
  return {.cache_folder = state / "calibration", .share_decoders = flags.share_decoders};
}

void announce_decoder_search() {
  remark("Searching for the driver's limit on decoders, once; this takes up to a minute.");
}

void require_writable(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(path, ignored);
  const auto target = std::filesystem::exists(path, ignored) ? path : path.parent_path() / ".";
  if (folder || access(target.c_str(), W_OK) != 0) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot write {}: {}", path.string(),
                            std::generic_category().message(folder ? EISDIR : errno)));
  }
}

}  // namespace ocelli::cli
