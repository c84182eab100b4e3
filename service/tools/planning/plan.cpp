#include "service/tools/planning/plan.h"

#include <fmt/core.h>

#include <cmath>

#include "pipeline/resources/suggestions.h"
#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/mix_input.h"

namespace ocelli {
namespace {

using cli::count;

v1::Plan::Fill to_message(const MixFill& fill, const Amounts& limit) {
  v1::Plan::Fill message;
  message.set_times(fill.times);
  message.set_cameras(fill.cameras);
  for (const int cameras : fill.of_group) message.add_group_cameras(cameras);
  message.set_shared_decoder_cameras(fill.shared);
  message.set_software_cameras(fill.software);
  message.set_bottleneck(std::string(to_string(fill.bottleneck)));
  for (const Resource resource : all_resources) {
    if (!std::isfinite(limit[resource]) || limit[resource] <= 0) continue;
    (*message.mutable_utilization_ratios())[std::string(to_string(resource))] =
        fill.used[resource] / limit[resource];
  }
  return message;
}

void add_notes(v1::Plan& plan, const Machine& machine, const MixFill& fill) {
  constexpr Resource sessions = Resource::decoder_sessions;
  if (fill.used[sessions] > 0 && !std::isfinite(machine.limits.total[sessions])) {
    plan.add_notes(fmt::format(
        "The driver's limit on decoders is not known, and may be under the {:.0f} that a device would need.",
        fill.used[sessions]));
  }
  if (fill.shared > 0)
    plan.add_notes(fmt::format("{} of a device's cameras would share decoders.", count(fill.shared)));
  if (machine.costs.calibration.gpu && fill.software > 0) {
    plan.add_notes(
        fmt::format("{} of a device's cameras would be decoded in software.", count(fill.software)));
  }
  if (machine.costs.simulated) plan.add_notes("A simulator's use of the host is counted.");
  for (const Resource resource : all_resources) {
    if (machine.costs.scale[resource] == 1) continue;
    plan.add_notes(fmt::format("Cameras count {:.2f} times their calibrated {}, as was measured.",
                               machine.costs.scale[resource], to_string(resource)));
  }
}

}  // namespace

v1::Plan make_plan(Machine machine, const v1::Mix& mix, const PlanOptions& options) {
  machine.costs.simulated = options.simulated;
  if (options.cores) machine.limits.total[Resource::host_cpu] = *options.cores;
  if (!options.share_decoders) machine.limits.watermark = 0;
  const double headroom = options.headroom;
  const auto groups = to_groups(mix);
  const Amounts& limit = machine.limits.total;
  v1::Plan plan;
  plan.set_device_display_name(printable(machine.device.name));
  plan.set_host_cores(limit[Resource::host_cpu]);
  *plan.mutable_mix() = mix;
  plan.set_devices(devices_needed(machine, groups, headroom));
  plan.set_spare_devices(options.spare);
  plan.set_total_devices(plan.devices() + options.spare);
  plan.set_headroom_ratio(headroom);
  const MixFill fill = fill_device(machine, groups, headroom);
  *plan.mutable_with_headroom() = to_message(fill, limit);
  *plan.mutable_at_limit() = to_message(fill_device(machine, groups, 0), limit);
  for (const Suggestion& each : suggest_changes(machine, groups, headroom)) {
    auto& suggestion = *plan.add_suggestions();
    suggestion.set_change(each.change);
    suggestion.set_devices(each.devices);
    suggestion.set_cameras_per_device(each.fill.cameras);
    suggestion.set_bottleneck(std::string(to_string(each.fill.bottleneck)));
  }
  add_notes(plan, machine, fill);
  return plan;
}

}  // namespace ocelli
