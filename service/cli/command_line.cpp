#include "service/cli/command_line.h"

#include "service/cli/command.h"
#include "service/cli/process.h"

namespace ocelli {
namespace cli {

// Each is defined beside its command, and only this file calls it.
void add_serve(const Command& program);
void add_controller(const Command& program);
void add_cameras(const Command& program);
void add_arming(const Command& program);
void add_capacity(const Command& program);
void add_devices(const Command& program);
void add_events(const Command& program);
void add_counts(const Command& program);
void add_search(const Command& program);
void add_receivers(const Command& program);
void add_snapshot(const Command& program);
void add_evidence(const Command& program);
void add_export(const Command& program);
void add_probe(const Command& program);
void add_backup(const Command& program);
void add_analyze(const Command& program);
void add_model_commands(const Command& program);
void add_simulate(const Command& program);
void add_discover(const Command& program);
void add_reference(const Command& program);
void add_doctor(const Command& program);
void add_health(const Command& program);

}  // namespace cli

int run_command_line(int argc, const char* const* argv, const DeviceOpener& open_device) {
  using namespace cli;
  prepare_process();
  // In the order of the help.
  return parse_and_run(
      argc, argv, open_device,
      {add_serve,    add_controller, add_cameras, add_arming,    add_capacity,       add_devices,
       add_events,   add_counts,     add_search,  add_receivers, add_snapshot,       add_evidence,
       add_export,   add_probe,      add_backup,  add_analyze,   add_model_commands, add_simulate,
       add_discover, add_reference,  add_doctor,  add_health});
}

}  // namespace ocelli
