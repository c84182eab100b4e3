#include "pipeline/simulator/simulator.h"
#include "service/cli/discover_command.h"
#include "service/cli/flags/groups.h"
#include "service/cli/flags/program.h"
#include "service/cli/probe_command.h"

namespace ocelli::cli {

void add_probe(Program& program) {
  auto& flags = program.keep<ProbeFlags>();
  auto& command = *program.app.add_subcommand("probe", "Show what a camera sends, or why it does not");
  command.callback([&] { probe(flags, program.client); });
  add_text(command, "URI", flags.camera.uri, "", "The camera; no service is needed")->required();
  add_connection(command, flags.camera);
  add_text(command, "-o,--output", flags.output, "FILE", "For the snapshot, a .jpg or .png file");
  command.add_option("--seconds", flags.seconds, "The longest to wait for a second keyframe")
      ->capture_default_str()
      ->check(CLI::Range(1.0, 600.0));
  program.add_json(command);
}

void add_analyze(Program& program) {
  auto& flags = program.keep<AnalyzeFlags>();
  auto& command = *program.app.add_subcommand("analyze", "Analyse a video file");
  command.callback([&] { analyze(flags, program.client, program.open_device); });
  add_text(command, "INPUT", flags.input, "", "An MP4, MKV, AVI or TS file")->required();
  add_device(command, flags.device);
  command.add_option("--gpu", flags.gpu, "Which GPU, counted from 0");
  add_decoder(command, flags.decoder);
  add_settings(command, flags.settings);
  add_text(command, "--start-time", flags.start_time, "TIME", "When the clip begins [1970-01-01T00:00:00Z]");
  add_text(command, "--events", flags.events, "FILE.jsonl", "Write the events, one a line");
  add_text(command, "--masks", flags.masks, "DIR", "Write each frame's mask, as 000001.png and on");
  add_text(command, "--edges", flags.edges, "DIR", "Write each frame's edges, likewise");
  add_text(command, "--tracks", flags.tracks, "FILE.txt", "Write the tracks, as MOTChallenge rows");
  add_text(command, "--video", flags.video, "FILE.mp4",
           "Write the clip with masks, tracks, zones and lines drawn on it");
  program.add_json(command);
}

void add_simulate(Program& program) {
  auto& flags = program.keep<SimulateFlags>();
  auto& command =
      *program.app.add_subcommand("simulate", "Serve a clip in a loop as RTSP cameras /cam1, /cam2 ...");
  command.callback([&] { simulate(flags, program.client); });
  add_text(command, "CLIP", flags.clip, "", "An MP4, MKV, AVI or TS file")->required();
  command.add_option("--cameras", flags.cameras, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, max_simulated_cameras));
  add_profile(command, flags.profile, "Encode the clip to this first");
  add_address(command, "--listen", flags.listen, "Port 0 takes a free one");
  command.add_option("--report-every", flags.report_seconds, "Between reports of lateness")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->check(CLI::Range(0.1, 86400.0));
  program.add_json(command);
}

void add_discover(Program& program) {
  auto& flags = program.keep<DiscoverFlags>();
  auto& command =
      *program.app.add_subcommand("discover", "Find ONVIF cameras and the addresses of their streams");
  command.callback([&] { discover(flags, program.client); });
  auto* hosts = command.add_option("HOST", flags.hosts, "Ask these, and send no probe")->type_name("");
  add_address(command, "--probe", flags.probe, "Where the WS-Discovery probe goes")->excludes(hosts);
  add_text(command, "--from", flags.from, "ADDRESS", "The local address on the cameras' network")
      ->excludes(hosts);
  command.add_option("--wait", flags.wait_seconds, "For answers to the probe [3]")->type_name("SECONDS");
  auto* user = add_text(command, "--user", flags.user, "NAME", "For the cameras' login");
  user->needs(
      add_text(command, "--password-file", flags.password_file, "FILE", "Holds the password, as one line")
          ->needs(user));
  add_choice(command, "--stream", flags.stream, {"sub", "main"}, "The one to offer");
  add_text(command, "-o,--output", flags.output, "FILE", "A .csv or .yaml file for cameras import, or -");
  program.add_json(command);
}

}  // namespace ocelli::cli
