#include "service/tools/planning/plan.h"

#include <fmt/core.h>

#include <cmath>

#include "pipeline/resources/suggestions.h"
#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/mix_input.h"
#include "service/tools/table.h"

namespace ocelli {
namespace {

using namespace cli;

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

std::string fill_text(const v1::Plan::Fill& fill) {
  return fmt::format("{}, {} times the mix", counted(fill.cameras(), "camera"), rounded(fill.times()));
}

std::string summary(const v1::Plan& plan) {
  const auto& fill = plan.with_headroom();
  Table table({"", ""});
  table.add({"Devices",
             {fmt::format("{}: {} for the cameras and {} spare", count(plan.total_devices()),
                          count(plan.devices()), count(plan.spare_devices())),
              Tone::heading}});
  table.add(
      {"One takes", fmt::format("{}, leaving {} headroom", fill_text(fill), percent(plan.headroom_ratio()))});
  table.add({"At the limit", fill_text(plan.at_limit())});
  table.add({"Bottleneck", fill.bottleneck()});
  return table.text("  ");
}

std::string groups(const v1::Plan& plan) {
  Table table({"GROUP", "PROFILE", ">CAMERAS", ">ON A DEVICE", ">AT THE LIMIT"});
  for (int i = 0; i < plan.mix().groups_size(); ++i) {
    const auto& group = plan.mix().groups(i);
    table.add({printable(group.name()), group.profile(), count(group.cameras()),
               count(plan.with_headroom().group_cameras(i)), count(plan.at_limit().group_cameras(i))});
  }
  return table.text("  ");
}

std::string resources(const v1::Plan::Fill& fill) {
  Table table({"RESOURCE", "USE OF A FULL DEVICE", ">", ""});
  for (const Resource resource : all_resources) {
    const auto use = fill.utilization_ratios().find(std::string(to_string(resource)));
    if (use == fill.utilization_ratios().end()) continue;
    const bool first = use->first == fill.bottleneck();
    table.add({use->first,
               {bar(use->second), first ? Tone::warning : Tone::good},
               fmt::format("{:.0f}%", 100 * use->second),
               {first ? "← runs out first" : "", Tone::heading}});
  }
  return table.text("  ");
}

std::string suggestions(const v1::Plan& plan) {
  Table table({"TO FIT MORE", ">ON A DEVICE", ">GAIN", ">DEVICES", "THEN BOUND BY"});
  for (const auto& each : plan.suggestions()) {
    const double gain = 100.0 * each.cameras_per_device() / plan.with_headroom().cameras() - 100;
    table.add({each.change(), count(each.cameras_per_device()), fmt::format("+{:.0f}%", gain),
               fmt::format("{} + {}", count(each.devices()), plan.spare_devices()), each.bottleneck()});
  }
  return table.text("  ");
}

}  // namespace

v1::Plan make_plan(const Machine& machine, const v1::Mix& mix, double headroom, int spare) {
  const auto groups = to_groups(mix);
  const Amounts& limit = machine.limits.total;
  v1::Plan plan;
  plan.set_device_display_name(printable(machine.device.name));
  plan.set_host_cores(limit[Resource::host_cpu]);
  *plan.mutable_mix() = mix;
  plan.set_devices(devices_needed(machine, groups, headroom));
  plan.set_spare_devices(spare);
  plan.set_total_devices(plan.devices() + spare);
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

std::string plan_text(const v1::Plan& plan) {
  auto text = fmt::format("{}, each with {:g} host cores\n\n{}\n{}\n{}",
                          toned(plan.device_display_name(), Tone::heading), plan.host_cores(), summary(plan),
                          groups(plan), resources(plan.with_headroom()));
  if (!plan.suggestions().empty()) text += "\n" + suggestions(plan);
  if (!plan.notes().empty()) text += "\n";
  for (const auto& note : plan.notes()) text += "  " + note + "\n";
  return text;
}

}  // namespace ocelli
