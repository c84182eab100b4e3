#include "service/cli/local_machine.h"
#include "service/config/serve_options.h"
#include "service/model/json.h"
#include "service/model/machine_report.h"
#include "service/tools/output.h"
#include "service/tools/planning/mix_input.h"
#include "service/tools/planning/plan.h"

namespace ocelli::cli {
namespace {

Machine machine_for(const PlanFlags& flags, const v1::Mix& mix, const DeviceOpener& open_device) {
  if (!flags.report.empty()) return to_machine(read_report(flags.report));
  if (!flags.save.empty()) require_writable(flags.save);
  const auto device = open_local_device(flags.machine, open_device);
  for (const CameraGroup& group : to_groups(mix)) device->check(group.workload.analysis);
  Machine machine = local_machine(*device, flags.machine);
  if (!flags.save.empty()) OutputFile(flags.save).write(to_json(to_report(machine), JsonLayout::indented));
  return machine;
}

}  // namespace

void plan_capacity(const PlanFlags& flags, const Output& output, const DeviceOpener& open_device) {
  const v1::Mix mix =
      read_mix(flags.mix, flags.settings.empty() ? v1::Analysis() : read_settings(flags.settings));
  Machine machine = machine_for(flags, mix, open_device);
  machine.costs.simulated = flags.simulated;
  if (flags.cores) machine.limits.total[Resource::host_cpu] = *flags.cores;
  if (!flags.machine.share_decoders) machine.limits.watermark = 0;
  const v1::Plan plan = make_plan(machine, mix, flags.headroom, flags.spare);
  print(output.json ? to_json(plan, JsonLayout::indented) : plan_text(plan));
}

}  // namespace ocelli::cli
