#include "service/tools/planning/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pipeline/base/interrupt_cores.h"
#include "pipeline/media/profile.h"
#include "pipeline/resources/mix.h"
#include "service/model/convert.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/model/workload.h"
#include "service/model/yaml.h"
#include "service/tools/figures.h"

namespace ocelli {
namespace {

constexpr int max_cameras = 100'000;
constexpr int max_groups = 100;

CameraGroup to_group(const v1::Mix::Group& group) {
  if (group.cameras() < 1 || group.cameras() > max_cameras) {
    throw InvalidSetting("cameras", fmt::format("must be from 1 to {}", max_cameras));
  }
  if (group.profile().empty()) throw InvalidSetting("profile", "is missing, as in 1920x1080@25:h264");
  Workload workload{.decoder = group.has_decoder() ? to_choice(group.decoder()) : DecoderChoice::automatic};
  workload.analysis = within("analysis", [&] { return to_settings(group.analysis()); });
  try {
    workload.stream = parse_profile(group.profile());
  } catch (const Error& error) {
    throw InvalidSetting("profile", fmt::format("is a {}", error.what()));
  }
  describe_evidence(group.main_profile(), group.evidence(), workload);
  return {group.cameras(), workload};
}

v1::Mix mix_of_file(const std::string& path) {
  v1::Mix mix;
  read_yaml_file(path, mix).blame([&] { to_groups(mix); });
  if (mix.groups().empty()) throw Error(ErrorCode::invalid_argument, path + " has no groups");
  return mix;
}

v1::Mix::Group group_of_text(const std::string& argument) {
  const std::string text = lower_case(argument);
  const std::size_t first = text.find('x');
  int cameras = 0;
  const char* const end = text.data() + std::min(first, text.size());
  if (first == text.rfind('x') || std::from_chars(text.data(), end, cameras).ptr != end || cameras < 1 ||
      cameras > max_cameras) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("bad group {}: give 1 to {} cameras and their profile, as in "
                            "500x1920x1080@25:h264, or a .yaml file",
                            quote(argument), max_cameras));
  }
  v1::Mix::Group group;
  group.set_cameras(cameras);
  group.set_profile(to_string(parse_profile(text.substr(first + 1))));
  return group;
}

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
  } else if (fill.used[sessions] > 0 && !machine.costs.calibration.session_limit.exact &&
             machine.limits.total[sessions] == assumed_decoder_limit) {
    plan.add_notes(fmt::format(
        "The driver's limit on decoders is not known, and is assumed to be {}. A device would need {:.0f}.",
        assumed_decoder_limit, fill.used[sessions]));
  }
  if (fill.shared > 0)
    plan.add_notes(fmt::format("{} of a device's cameras would share decoders.", count(fill.shared)));
  if (machine.costs.calibration.gpu && fill.software > 0) {
    plan.add_notes(
        fmt::format("{} of a device's cameras would be decoded in software.", count(fill.software)));
  }
  if (const std::string note = machine.costs.note_on_looks(false); !note.empty()) plan.add_notes(note);
  if (fill.used[Resource::network] > 0 && !std::isfinite(machine.limits.total[Resource::network])) {
    plan.add_notes(fmt::format("The network's speed is not known. A full device would receive {}.",
                               cli::rate(fill.used[Resource::network], "b/s")));
  }
  if (machine.costs.simulated) plan.add_notes("A simulator's use of the host is counted.");
  for (const Resource resource : all_resources) {
    if (machine.costs.scale[resource] == 1) continue;
    plan.add_notes(fmt::format("Cameras count {:.2f} times their calibrated {}, as was measured.",
                               machine.costs.scale[resource], to_string(resource)));
  }
  const double software = machine.costs.software_scale * machine.costs.software_margin;
  if (software != 1 && fill.software > 0)
    plan.add_notes(fmt::format("Decoding in software counts {:.2f} times its calibrated cost.", software));
}

void add_evidence_notes(v1::Plan& plan, const Machine& machine, std::span<const CameraGroup> groups,
                        const MixFill& fill) {
  if (std::ranges::none_of(groups, [](const auto& group) { return group.workload.evidence.any(); })) return;
  const CostModel& model = machine.costs;
  plan.add_notes(model.note_on_events());
  double pictures = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].workload.main)
      pictures += fill.of_group[i] * model.evidence.work(model.calibration, groups[i].workload).pictures;
  }
  const double served = model.evidence.decoders_share * machine.limits.total[Resource::host_cpu];
  if (pictures > served) {
    plan.add_notes(
        fmt::format("On a full device, about {:.0f}% of the pictures would come from the main streams, for "
                    "want of decoders.",
                    100 * served / pictures));
  }
}

}  // namespace

v1::Mix read_mix(std::span<const std::string> arguments, const v1::Mix::Group& defaults) {
  v1::Mix mix;
  for (const std::string& argument : arguments) {
    const std::string lower = lower_case(argument);
    std::error_code ignored;
    if (lower.ends_with(".yaml") || lower.ends_with(".yml") || std::filesystem::exists(argument, ignored)) {
      mix.MergeFrom(mix_of_file(argument));
    } else {
      *mix.add_groups() = group_of_text(argument);
    }
  }
  std::int64_t cameras = 0;
  for (auto& group : *mix.mutable_groups()) {
    if (!group.has_analysis()) *group.mutable_analysis() = defaults.analysis();
    if (!group.has_evidence() && defaults.has_evidence()) *group.mutable_evidence() = defaults.evidence();
    if (group.main_profile().empty()) group.set_main_profile(defaults.main_profile());
    if (!group.main_profile().empty()) group.set_main_profile(to_string(parse_profile(group.main_profile())));
    group.set_profile(to_string(parse_profile(group.profile())));
    cameras += group.cameras();
  }
  if (mix.groups_size() > max_groups || cameras > max_cameras) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a mix may have at most {} groups and {} cameras", max_groups, max_cameras));
  }
  return mix;
}

std::vector<CameraGroup> to_groups(const v1::Mix& mix) {
  std::vector<CameraGroup> groups;
  for (const auto& group : mix.groups()) {
    groups.push_back(within(fmt::format("groups[{}]", groups.size()), [&] { return to_group(group); }));
  }
  return groups;
}

v1::Plan make_plan(Machine machine, const v1::Mix& mix, const PlanOptions& options) {
  machine.costs.simulated = options.simulated;
  if (options.busy_share) {
    if (machine.costs.looks.per_second <= 0) {
      throw Error(ErrorCode::invalid_argument,
                  "a busy share needs a model, and this machine was measured without one");
    }
    machine.costs.busy_share = *options.busy_share;
  }
  if (options.cores) {
    const bool interrupts_take_one = machine.costs.calibration.gpu && *options.cores >= cores_to_spare_one;
    machine.limits.total[Resource::host_cpu] = *options.cores - (interrupts_take_one ? 1 : 0);
    machine.limits.total[Resource::clip_encoders] = default_clip_encoders(*options.cores);
  }
  if (options.events_per_hour) machine.costs.evidence.events_per_hour = *options.events_per_hour;
  if (const auto megabits = options.network_megabits)
    machine.limits.total[Resource::network] = *megabits > 0 ? *megabits * 1e6 : HUGE_VAL;
  if (!options.share_decoders) machine.limits.watermark = 0;
  const double headroom = options.headroom;
  auto groups = to_groups(mix);
  for (CameraGroup& group : groups) group.workload.local = group.workload.main_local = options.simulated;
  const Amounts& limit = machine.limits.total;
  v1::Plan plan;
  plan.set_device_display_name(printable(machine.device.name));
  plan.set_host_cores(options.cores.value_or(limit[Resource::host_cpu]));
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
  add_evidence_notes(plan, machine, groups, fill);
  return plan;
}

}  // namespace ocelli
