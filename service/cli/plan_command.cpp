#include "service/cli/machine_flags.h"
#include "service/cli/planning_views.h"
#include "service/config/serve_options.h"
#include "service/model/json.h"
#include "service/model/machine_report.h"
#include "service/tools/output.h"
#include "service/tools/planning/local_machine.h"
#include "service/tools/planning/mix_input.h"
#include "service/tools/planning/plan.h"

namespace ocelli::cli {
namespace {

Machine machine_for(const PlanFlags& flags, const v1::Mix& mix, const DeviceOpener& open_device) {
  if (!flags.report.empty()) return to_machine(read_report(flags.report));
  if (!flags.save.empty()) require_writable(flags.save);
  const auto device = open_local_device(flags.machine, open_device);
  for (const CameraGroup& group : to_groups(mix)) device->check(group.workload.analysis);
  Machine machine = local_machine(*device, capacity_options_of(flags.machine), announce_decoder_search);
  if (!flags.save.empty()) OutputFile(flags.save).write(to_json(to_report(machine), JsonLayout::indented));
  return machine;
}

}  // namespace

void plan_capacity(const PlanFlags& flags, const Output& output, const DeviceOpener& open_device) {
  const v1::Mix mix =
      read_mix(flags.mix, flags.settings.empty() ? v1::Analysis() : read_settings(flags.settings));
  const v1::Plan plan =
      make_plan(machine_for(flags, mix, open_device), mix,
                {flags.headroom, flags.spare, flags.cores, flags.simulated, flags.machine.share_decoders});
  print(output.json ? to_json(plan, JsonLayout::indented) : plan_text(plan));
}

}  // namespace ocelli::cli
