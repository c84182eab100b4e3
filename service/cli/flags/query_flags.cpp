#include "service/cli/flags/groups.h"
#include "service/cli/flags/program.h"
#include "service/cli/planning_commands.h"

namespace ocelli::cli {

void add_capacity(Program& program) {
  auto& flags = program.keep<CapacityFlags>();
  auto& command =
      program.add_client(program.app, "capacity", "Show how many cameras each device sustains", {});
  command.callback([&] {
    if (command.get_subcommands().empty()) show_capacity(flags, program.client);
  });
  add_planning_commands(command, program.client, program.open_device);
  program.add_access_flags(*command.get_subcommand("measure"));
  add_profile(command, flags.profile, "The cameras to count");
  add_settings(command, flags.settings);
  add_decoder(command, flags.decoder);
  auto* watch = command.add_flag("-w,--watch", flags.watch, "Keep showing it as it changes");
  command.add_option("--interval", flags.interval_seconds, "Between reports [2]")
      ->type_name("SECONDS")
      ->needs(watch);
}

void add_devices(Program& program) {
  auto& device = program.keep<std::string>();
  auto& group = program.add_client(program.app, "devices", "List, drain and undrain devices", {});
  group.require_subcommand(0, 1)->callback([&] {
    if (group.get_subcommands().empty()) list_devices(program.client);
  });
  program.add_client(group, "list", "List the devices", [&] { list_devices(program.client); });
  for (auto* command :
       {&program.add_client(group, "drain", "Move a device's cameras to the others, and give it no more",
                            [&] { drain_device(device, program.client); }),
        &program.add_client(group, "undrain", "Let a device take cameras again",
                            [&] { undrain_device(device, program.client); })}) {
    add_text(*command, "DEVICE", device, "", "Its id, or an alias such as cuda:0")->required();
  }
}

void add_events(Program& program) {
  auto& flags = program.keep<EventFlags>();
  auto& command = program.add_client(program.app, "events", "List or follow events",
                                     [&] { show_events(flags, program.client); });
  auto* follow = command.add_flag("-f,--follow", flags.follow, "Print events as they happen");
  command.add_option("--camera", flags.cameras, "Only these cameras")->type_name("ID")->delimiter(',');
  command.add_option("--type", flags.types, "Only these types")->type_name("TYPE")->delimiter(',');
  auto* limit =
      command.add_option("-n,--limit", flags.limit, "How many past events; 0 is all [100; none to follow]");
  add_text(command, "--after", flags.after, "EVENT_ID", "Resume after this event")
      ->needs(follow)
      ->excludes(limit);
  add_text(command, "--since", flags.since, "TIME",
           "From this local time, or this long ago: 2025-03-01T08:30, 15m, 7d")
      ->excludes("--after");
  add_text(command, "--until", flags.until, "TIME", "Before this time, likewise")->excludes(follow);
}

void add_snapshot(Program& program) {
  auto& flags = program.keep<SnapshotFlags>();
  auto& command = program.add_client(program.app, "snapshot", "Save a camera's next frame",
                                     [&] { save_snapshot(flags, program.client); });
  add_text(command, "ID", flags.id, "", "The camera")->required();
  add_choice(command, "--kind", flags.kind, {"picture", "analyzed", "mask", "edges"}, "What to save");
  add_text(command, "-o,--output", flags.output, "FILE",
           "A .jpg or .png file, or - [ID.jpg, ID-mask.png ...]");
}

void add_evidence(Program& program) {
  auto& flags = program.keep<EvidenceFlags>();
  auto& command =
      program.add_client(program.app, "evidence", "Save the picture or clip of an event, or delete some", {});
  command.callback([&] {
    if (command.get_subcommands().empty()) save_evidence(flags, program.client);
  });
  add_text(command, "EVENT_ID", flags.event, "", "The event");
  command.add_flag("--clip", flags.clip, "The clip rather than the picture");
  add_text(command, "-o,--output", flags.output, "FILE", "A file, or - [EVENT_ID.jpg, EVENT_ID.mp4]");

  auto& which = program.keep<DeleteEvidenceFlags>();
  auto& erase =
      program.add_client(command, "delete", "Delete the pictures and clips of an event, or of a camera",
                         [&] { delete_evidence(which, program.client); });
  auto* event = add_text(erase, "EVENT_ID", which.event, "", "The event");
  auto* camera =
      add_text(erase, "--camera", which.camera, "ID", "All of this camera's, also if it was removed")
          ->excludes(event);
  add_text(erase, "--since", which.since, "TIME", "From this local time, or this long ago")->needs(camera);
  add_text(erase, "--until", which.until, "TIME", "Before this time, likewise")->needs(camera);
  erase.add_flag("--dry-run", which.dry_run, "Only count them");
}

}  // namespace ocelli::cli
