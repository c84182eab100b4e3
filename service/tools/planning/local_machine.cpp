#include "service/tools/planning/local_machine.h"

#include <fmt/core.h>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/capacity_estimator.h"

namespace ocelli {

Machine local_machine(Device& device, const CapacityOptions& options,
                      const std::function<void()>& before_search) {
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
  if (device.info().decode_engines > 0 && !live && !(cached && cached->session_limit.exact)) before_search();
  estimator.find_decoder_limit();
  Machine machine = estimator.machine();
  machine.costs.simulated = false;
  // What the service's cameras hold now is not the device's own.
  if (live) machine.limits.fixed[Resource::gpu_memory] = 0;
  return machine;
}

}  // namespace ocelli
