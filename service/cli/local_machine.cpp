#include "service/cli/local_machine.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/capacity_estimator.h"
#include "service/config/serve_options.h"
#include "service/tools/output.h"

namespace ocelli::cli {

std::unique_ptr<Device> open_local_device(const MachineFlags& flags, const DeviceOpener& open_device) {
  DeviceChoice choice;
  choice.gpu = flags.gpu;
  if (flags.device != "auto") choice.kind = flags.device == "cpu" ? DeviceKind::cpu : DeviceKind::cuda;
  auto chosen = open_device(choice);
  remark(chosen.explanation);
  return std::move(chosen.device);
}

Machine local_machine(Device& device, const MachineFlags& flags) {
  CapacityOptions options;
  options.cache_folder =
      (flags.state.empty() ? to_options({}).state : std::filesystem::path(flags.state)) / "calibration";
  options.share_decoders = flags.share_decoders;
  const bool live = Presence::of(Presence::live_cameras(device.info()));
  const auto cached = CalibrationCache(options.cache_folder, device.info()).load();
  if (live && !cached) {
    throw Error(
        ErrorCode::failed_precondition,
        fmt::format("{} has live cameras, which calibration would disturb: give their service's --state "
                    "folder, or plan from a --report",
                    device.info().name));
  }
  CapacityEstimator estimator(device, options);
  if (device.info().decode_engines > 0 && !live && !(cached && cached->session_limit.exact)) {
    remark("Searching for the driver's limit on decoders, once; this takes up to a minute.");
  }
  estimator.find_decoder_limit();
  Machine machine = estimator.machine();
  machine.costs.simulated = false;
  // What the service's cameras hold now is not the device's own.
  if (live) machine.limits.fixed[Resource::gpu_memory] = 0;
  return machine;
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
