#include "service/cli/machine_flags.h"
#include "service/cli/output.h"
#include "service/cli/planning_commands.h"
#include "service/cli/planning_views.h"
#include "service/config/serve_options.h"
#include "service/model/json.h"
#include "service/model/machine_report.h"
#include "service/tools/planning/local_machine.h"
#include "service/tools/planning/mix_input.h"
#include "service/tools/planning/plan.h"

namespace ocelli::cli {
namespace {

struct PlanFlags {
  MachineFlags machine;
  std::vector<std::string> mix;  // COUNTxPROFILE, or a YAML file
  std::string settings;
  std::string report;
  std::string save;
  PlanOptions plan;
};

Machine machine_for(const PlanFlags& flags, const v1::Mix& mix, const DeviceOpener& open_device) {
  if (!flags.report.empty()) return to_machine(read_report(flags.report));
  if (!flags.save.empty()) require_writable(flags.save);
  const auto device = open_local_device(flags.machine, open_device);
  for (const CameraGroup& group : to_groups(mix)) device->analyzer().check(group.workload.analysis);
  Machine machine = local_machine(*device, capacity_options_of(flags.machine), announce_decoder_search);
  if (!flags.save.empty()) OutputFile(flags.save).write(to_json(to_report(machine), JsonLayout::indented));
  return machine;
}

void plan_capacity(const PlanFlags& flags, const Output& output, const DeviceOpener& open_device) {
  const v1::Mix mix =
      read_mix(flags.mix, flags.settings.empty() ? v1::Analysis() : read_settings(flags.settings));
  PlanOptions options = flags.plan;
  options.share_decoders = flags.machine.share_decoders;
  const v1::Plan plan = make_plan(machine_for(flags, mix, open_device), mix, options);
  print(output.json ? to_json(plan, JsonLayout::indented) : plan_text(plan));
}

}  // namespace

void add_plan(const Command& capacity) {
  const auto command = capacity.add_command("plan", "Say how many devices a mix of cameras needs");
  auto& flags = command.runs(plan_capacity);
  command.list("MIX", flags.mix, "", "Groups such as 500x1920x1080@25:h264, or YAML files of groups")
      .required();
  command.text("--settings", flags.settings, "FILE.yaml", "Analysis settings, for groups without their own");
  add_number(command, "--headroom", flags.plan.headroom, 0, max_headroom,
             "The share of every limit to leave free");
  add_number(command, "--spare", flags.plan.spare, 0, 1000, "Devices to add, to stand in for one that fails");
  add_number(command, "--cores", flags.plan.cores, 0.1, 4096,
             "Host cores for each device [those of the machine]");
  command.toggle("--simulated", flags.plan.simulated,
                 "Count a simulator that sends the cameras from the same host");
  add_machine(command, flags.machine);
  command.text("--save", flags.save, "FILE.json", "Save this machine's report, to plan with elsewhere");
  command.text("--report", flags.report, "FILE.json", "Plan for the machine of this saved report")
      .excludes({"--device", "--gpu", "--state", "--save"});
  command.add_json();
}

}  // namespace ocelli::cli
