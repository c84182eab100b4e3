#include "service/cli/flags/groups.h"
#include "service/cli/flags/program.h"
#include "service/cli/inventory_commands.h"
#include "service/cli/view_commands.h"

namespace ocelli::cli {
namespace {

CLI::App& add_camera_command(Program& program, CameraFlags& camera, CLI::App& group, const char* name,
                             const char* help, void (*run)(const CameraFlags&, const Client&)) {
  auto& command = program.add_client(group, name, help, [&, run] { run(camera, program.client); });
  add_text(command, "ID", camera.id, "", "The camera")->required();
  command.add_flag("--dry-run", camera.dry_run, "Only check that it would work");
  return command;
}

void add_force(CLI::App& command, CameraFlags& camera) {
  command.add_flag("--force", camera.force, "Run it even if it does not fit, also after a restart");
}

void add_camera_fields(CLI::App& command, CameraFlags& camera) {
  add_connection(command, camera);
  add_text(command, "--secret", camera.secret, "NAME", "A password file in the service's --secrets folder")
      ->excludes("--password-file");
  command.add_option("--label", camera.labels, "Set a label, or with no value remove it; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--node-selector", camera.node_selector,
                  "In a fleet, a label that its worker's node must have; as --label")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_decoder(command, camera.decoder);
  add_settings(command, camera.settings);
  command
      .add_option("--set", camera.assignments, "One analysis setting, such as edges.low=40; may be repeated")
      ->type_name("SETTING=VALUE")
      ->allow_extra_args(false);
  command.add_option("--priority", camera.priority, "The highest starts first and is shed last [0]");
  add_profile(command, camera.profile, "What it sends, to admit it before it connects");
  add_text(command, "--device", camera.device, "DEVICE", "Pin it to this device");
  command.add_flag("--pause", camera.pause, "Leave it disconnected; it keeps its share");
  command
      .add_option("--schedule", camera.periods,
                  "When it is armed, such as 'mon-fri 18:00-08:00'; may be repeated")
      ->type_name("PERIOD")
      ->allow_extra_args(false);
  add_text(command, "--time-zone", camera.time_zone, "ZONE",
           "Of the schedule, such as Europe/Paris [the one it has, or yours]");
  command.add_option("--evidence", camera.evidence, "What to keep of its events [none]")
      ->type_name("picture,clip|none")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--pre-roll", camera.pre_roll_seconds, "Of a clip, before its event [5]")
      ->type_name("SECONDS");
  command.add_option("--post-roll", camera.post_roll_seconds, "Of a clip, after its event [5]")
      ->type_name("SECONDS");
  add_force(command, camera);
}

void add_import_and_export(Program& program, CLI::App& group) {
  auto& flags = program.keep<InventoryFlags>();
  auto& in = program.add_client(group, "import", "Add and update cameras from a CSV or YAML file",
                                [&] { import_cameras(flags, program.client); });
  auto& out = program.add_client(group, "export", "Write the cameras to a CSV or YAML file, without secrets",
                                 [&] { export_cameras(flags, program.client); });
  for (auto* command : {&in, &out}) {
    add_text(*command, "FILE", flags.file, "", "A .csv or .yaml file, or -")->required();
    add_choice(*command, "--format", flags.format, {"csv", "yaml"}, "Whatever the file is called");
  }
  in.add_flag("--dry-run", flags.dry_run, "Only show the difference");
  in.add_flag("--replace", flags.replace, "Return what the file does not name to its default");
  add_text(in, "--defaults", flags.defaults, "FILE.yaml", "Defaults and groups for the cameras");
  add_text(in, "--password-file", flags.password_file, "FILE", "For cameras that the file gives none");
}

}  // namespace

void add_cameras(Program& program) {
  auto& camera = program.keep<CameraFlags>();
  auto& group =
      *program.app.add_subcommand("cameras", "Add, list, change and remove cameras")->require_subcommand(1);
  program.add_client_flags(group);
  const char* const uri_help = "rtsp[s]://, http[s]://, v4l2://, or a file under the media root";

  auto& add = add_camera_command(program, camera, group, "add", "Add a camera", add_camera);
  add_text(add, "URI", camera.uri, "", uri_help)->required();
  add_camera_fields(add, camera);

  program.add_client(group, "list", "List the cameras", [&] { list_cameras(program.client); });
  auto& get =
      program.add_client(group, "get", "Show one camera", [&] { get_camera(camera.id, program.client); });
  auto& activity =
      program.add_client(group, "activity", "Show where a camera sees motion, and what to ignore",
                         [&] { show_activity(camera.id, program.client); });
  auto& accept = program.add_client(group, "accept-view", "Make what a camera shows now its proper view",
                                    [&] { accept_view(camera.id, program.client); });
  for (auto* command : {&get, &activity, &accept})
    add_text(*command, "ID", camera.id, "", "The camera")->required();

  auto& update = add_camera_command(program, camera, group, "update", "Change a camera", update_camera);
  add_text(update, "URI,--uri", camera.uri, "URI", uri_help);
  add_camera_fields(update, camera);
  update
      .add_flag("--replace", camera.replace,
                "Return what --settings does not name to its default, shapes too")
      ->needs("--settings");
  update.add_flag("--clear-password", camera.clear_password, "Forget the password")
      ->excludes("--password-file", "--secret");
  update.add_flag("--clear-tls", camera.clear_tls, "Trust the system's authorities")
      ->excludes("--ca", "--fingerprint");
  update.add_flag("--clear-profile", camera.clear_profile, "Forget the declared profile")
      ->excludes("--profile");
  update.add_flag("--unpin", camera.unpin, "Let it run on any device")->excludes("--device");
  update.add_flag("--resume", camera.resume, "Connect a paused camera")->excludes("--pause");
  update.add_flag("--clear-schedule", camera.clear_schedule, "Arm it always")->excludes("--schedule");
  auto& move =
      add_camera_command(program, camera, group, "move", "Move a camera to another device", move_camera);
  add_text(move, "DEVICE", camera.device, "",
           "Or in a fleet a worker; by default, the other one with the most headroom");
  add_force(move, camera);
  auto& remove =
      add_camera_command(program, camera, group, "remove", "Remove a camera; its events stay", remove_camera);
  for (auto* command : {&update, &remove}) {
    add_text(*command, "--etag", camera.etag, "ETAG", "Refuse if the camera has changed since this was read");
  }

  add_import_and_export(program, group);
  auto& threshold = program.keep<std::optional<double>>();
  program
      .add_client(group, "duplicates", "List cameras that show the same view",
                  [&] { list_duplicates(threshold, program.client); })
      .add_option("--threshold", threshold, "The least correlation, above 0 and at most 1 [0.95]");
}

}  // namespace ocelli::cli
