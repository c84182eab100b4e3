#include "service/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "pipeline/capture/source.h"
#include "pipeline/media/profile.h"
#include "pipeline/media/simulator.h"
#include "service/cli/commands.h"
#include "service/cli/output.h"
#include "service/cli/probe_command.h"
#include "service/cli/process.h"
#include "service/cli/reference.h"
#include "service/cli/view_commands.h"
#include "service/config/device_list.h"
#include "service/discovery/command.h"
#include "service/inventory/commands.h"
#include "service/messages/text.h"
#include "service/planning/commands.h"
#include "service/version.h"

namespace ocelli {
namespace {

using namespace cli;

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

// Makes what `parse` throws an error of usage.
CLI::Validator parsed_by(const std::function<void(const std::string&)>& parse) {
  return {[parse](const std::string& text) -> std::string {
            try {
              parse(text);
              return {};
            } catch (const Error& error) {
              return error.what();
            }
          },
          ""};
}

CLI::Option* add_text(CLI::App& app, const std::string& name, std::string& value, const std::string& type,
                      const std::string& help) {
  // An unset shell variable must not pass for a flag that was left out.
  const auto filled = [](const std::string& text) {
    return std::string(text.empty() ? "must not be empty" : "");
  };
  return app.add_option(name, value, help)->type_name(type)->default_str(value)->check(filled);
}

CLI::Option* add_address(CLI::App& app, const std::string& name, std::string& value,
                         const std::string& help) {
  return add_text(app, name, value, "HOST:PORT", help)->check(parsed_by([](const std::string& text) {
    Address::parse(text, "the address");
  }));
}

void add_choice(CLI::App& app, const std::string& name, std::string& value,
                const std::vector<std::string>& choices, const std::string& help) {
  add_text(app, name, value, join(choices, "|"), help)->transform([choices](const std::string& text) {
    if (std::count(choices.begin(), choices.end(), lower_case(text)) > 0) return lower_case(text);
    throw CLI::ValidationError("must be one of " + join(choices, ", ") + ", not " + quote(text));
  });
}

void add_profile(CLI::App& app, std::string& value, const std::string& help) {
  add_text(app, "--profile", value, "1920x1080@25:h264", help)->check(parsed_by(parse_profile));
}

void add_device(CLI::App& app, std::string& value) {
  add_choice(app, "--device", value, {"auto", "cpu", "cuda"},
             "What analyses; auto takes the GPU if there is one");
}

void add_decoder(CLI::App& app, std::string& value) {
  add_choice(app, "--decoder", value, {"auto", "hardware", "software"}, "auto takes hardware where it can");
}

void add_settings(CLI::App& app, std::string& value) {
  add_text(app, "--settings", value, "FILE.yaml", "Analysis settings");
}

void add_connection(CLI::App& app, CameraFlags& camera) {
  app.add_option("--user", camera.user, "For the camera's login")->type_name("NAME");
  add_text(app, "--password-file", camera.password_file, "FILE", "Holds the password, as one line");
  add_choice(app, "--transport", camera.transport, {"tcp", "udp"}, "Of RTSP [tcp]");
  add_text(app, "--ca", camera.ca, "FILE.pem", "Trust only these authorities with the camera's certificate");
  add_text(app, "--fingerprint", camera.fingerprint, "SHA256", "Trust only this certificate")
      ->excludes("--ca");
}

// Holds what the flags are parsed into. The command that was named runs at the end of parsing.
class CommandLine {
 public:
  explicit CommandLine(const DeviceOpener& open_device) : open_device_(open_device) {
    app_.set_version_flag("--version", std::string("ocelli ") + version());
    app_.require_subcommand(0, 1);
    add_client_flags(app_);
    add_client_environment();
    add_serve();
    add_cameras();
    add_capacity();
    add_devices();
    add_events();
    add_snapshot();
    add_evidence();
    add_probe();
    add_backup();
    add_analyze();
    add_simulate();
    add_discover();
    add_reference();
    add_doctor();
    add_health();
  }

  CLI::App& app() { return app_; }

 private:
  void add_json(CLI::App& app) { app.add_flag("--json", client_.json, "Print JSON"); }

  void add_client_flags(CLI::App& app) {
    add_json(app);
    add_address(app, "--server", client_.server, "The service's gRPC address");
    add_access_flags(app);
  }

  void add_access_flags(CLI::App& app) {
    auto& security = client_.security;
    for (auto* option :
         {add_text(app, "--token-file", security.token_file, "FILE", "Holds your token; or set OCELLI_TOKEN"),
          app.add_flag_function(
              "--tls,!--no-tls", [&security](std::int64_t votes) { security.tls = votes > 0; },
              "TLS [with a file for it, or a token beyond loopback]"),
          add_text(app, "--tls-ca", security.authority_file, "FILE", "Who issued the service's certificate"),
          add_text(app, "--tls-cert", security.certificate_file, "FILE", "Your client certificate"),
          add_text(app, "--tls-key", security.key_file, "FILE", "Its key")}) {
      option->group("Access");
    }
  }

  // On the program's own flags, so that a command's win over it.
  void add_client_environment() {
    for (const auto& [flag, variable] : {std::pair("--server", "OCELLI_SERVER"),
                                         {"--token-file", "OCELLI_TOKEN_FILE"},
                                         {"--tls", "OCELLI_TLS"},
                                         {"--tls-ca", "OCELLI_TLS_CA"},
                                         {"--tls-cert", "OCELLI_TLS_CERT"},
                                         {"--tls-key", "OCELLI_TLS_KEY"}}) {
      app_.get_option(flag)->envname(variable);
    }
    if (const char* token = secure_getenv("OCELLI_TOKEN")) client_.security.token = token;
  }

  CLI::App& add_client(CLI::App& parent, const char* name, const char* help, std::function<void()> run) {
    auto& command = *parent.add_subcommand(name, help)->callback(std::move(run));
    add_client_flags(command);
    return command;
  }

  void add_serve() {
    auto& command = *app_.add_subcommand("serve", "Run the service");
    command.callback([this] { serve(serve_, client_, open_device_); });
    add_text(command, "--config", serve_.config, "FILE.yaml", "The configuration; flags win over it");
    add_text(command, "--device", serve_.device, "auto|cpu|cuda|cuda:0,cuda:1",
             "What analyses; auto takes every GPU, or else the CPU")
        ->check(parsed_by([](const std::string& text) { parse_devices({&text, 1}, 0, {}); }));
    command.add_option("--gpu", serve_.gpu, "The one GPU that auto and cuda mean, counted from 0");
    add_text(command, "--state", serve_.state, "DIR",
             "Where cameras and events are kept [~/.local/state/ocelli]");
    add_address(command, "--grpc", serve_.grpc, "For the API [" + std::string(default_grpc_address) + "]");
    add_address(command, "--http", serve_.http,
                "For the console, JSON, metrics and probes [" + std::string(default_http_address) + "]");
    add_text(command, "--tls-cert", serve_.tls_cert, "FILE", "The service's certificate, for both ports");
    add_text(command, "--tls-key", serve_.tls_key, "FILE", "Its key");
    add_text(command, "--tls-client-ca", serve_.tls_client_ca, "FILE", "Who issues client certificates");
    add_text(command, "--users-file", serve_.users_file, "FILE", "Lines of NAME viewer|admin [TOKEN]");
    command.add_option("--allow-host", serve_.allowed_hosts, "A further name under which HTTP is reached")
        ->type_name("NAME")
        ->delimiter(',');
    command.add_flag("--insecure", serve_.insecure,
                     "Allow addresses other than loopback without TLS or users");
    add_text(command, "--media-root", serve_.media_root, "DIR", "The folder whose files may be cameras");
    add_text(command, "--secrets", serve_.secrets, "DIR", "The folder whose files may be cameras' passwords");
    command
        .add_option("--allow-network", serve_.allowed_networks,
                    "Where cameras and webhooks may be [anywhere]")
        ->type_name("CIDR")
        ->delimiter(',');
    add_choice(command, "--log-level", serve_.log_level, {"debug", "info", "warning", "error"}, "[info]");
    command.add_flag("--no-admission", serve_.no_admission, "Run every camera, whether or not it fits");
    command.add_flag("--no-shedding", serve_.no_shedding, "In an overload, drop frames of every camera");
    command.add_flag("--check", serve_.check, "Only check the configuration");
    add_json(command);
  }

  CLI::App& add_camera_command(CLI::App& group, const char* name, const char* help,
                               void (*run)(const CameraFlags&, const Client&)) {
    auto& command = add_client(group, name, help, [this, run] { run(camera_, client_); });
    add_text(command, "ID", camera_.id, "", "The camera")->required();
    command.add_flag("--dry-run", camera_.dry_run, "Only check that it would work");
    return command;
  }

  void add_camera_fields(CLI::App& command) {
    add_connection(command, camera_);
    add_text(command, "--secret", camera_.secret, "NAME", "A password file in the service's --secrets folder")
        ->excludes("--password-file");
    command.add_option("--label", camera_.labels, "Set a label, or with no value remove it; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    add_decoder(command, camera_.decoder);
    add_settings(command, camera_.settings);
    command
        .add_option("--set", camera_.assignments,
                    "One analysis setting, such as edges.low=40; may be repeated")
        ->type_name("SETTING=VALUE")
        ->allow_extra_args(false);
    command.add_option("--priority", camera_.priority, "The highest starts first and is shed last [0]");
    add_profile(command, camera_.profile, "What it sends, to admit it before it connects");
    add_text(command, "--device", camera_.device, "DEVICE", "Pin it to this device");
    command.add_flag("--pause", camera_.pause, "Leave it disconnected; it keeps its share");
    command
        .add_option("--schedule", camera_.periods,
                    "When it is armed, such as 'mon-fri 18:00-08:00'; may be repeated")
        ->type_name("PERIOD")
        ->allow_extra_args(false);
    add_text(command, "--time-zone", camera_.time_zone, "ZONE",
             "Of the schedule, such as Europe/Paris [UTC]");
    command.add_option("--evidence", camera_.evidence, "What to keep of its events [none]")
        ->type_name("picture,clip|none")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--pre-roll", camera_.pre_roll_seconds, "Of a clip, before its event [5]")
        ->type_name("SECONDS");
    command.add_option("--post-roll", camera_.post_roll_seconds, "Of a clip, after its event [5]")
        ->type_name("SECONDS");
    add_force(command);
  }

  void add_force(CLI::App& command) {
    command.add_flag("--force", camera_.force, "Run it even if it does not fit, also after a restart");
  }

  void add_cameras() {
    auto& group =
        *app_.add_subcommand("cameras", "Add, list, change and remove cameras")->require_subcommand(1);
    add_client_flags(group);
    const char* const uri_help = "rtsp[s]://, http[s]://, v4l2://, or a file under the media root";

    auto& add = add_camera_command(group, "add", "Add a camera", add_camera);
    add_text(add, "URI", camera_.uri, "", uri_help)->required();
    add_camera_fields(add);

    add_client(group, "list", "List the cameras", [this] { list_cameras(client_); });
    auto& get = add_client(group, "get", "Show one camera", [this] { get_camera(camera_.id, client_); });
    auto& activity = add_client(group, "activity", "Show where a camera sees motion, and what to ignore",
                                [this] { show_activity(camera_.id, client_); });
    auto& accept = add_client(group, "accept-view", "Make what a camera shows now its proper view",
                              [this] { accept_view(camera_.id, client_); });
    for (auto* command : {&get, &activity, &accept})
      add_text(*command, "ID", camera_.id, "", "The camera")->required();

    auto& update = add_camera_command(group, "update", "Change a camera", update_camera);
    add_text(update, "URI,--uri", camera_.uri, "URI", uri_help);
    add_camera_fields(update);
    update.add_flag("--clear-password", camera_.clear_password, "Forget the password")
        ->excludes("--password-file", "--secret");
    update.add_flag("--clear-tls", camera_.clear_tls, "Trust the system's authorities")
        ->excludes("--ca", "--fingerprint");
    update.add_flag("--clear-profile", camera_.clear_profile, "Forget the declared profile")
        ->excludes("--profile");
    update.add_flag("--unpin", camera_.unpin, "Let it run on any device")->excludes("--device");
    update.add_flag("--resume", camera_.resume, "Connect a paused camera")->excludes("--pause");
    update.add_flag("--clear-schedule", camera_.clear_schedule, "Arm it always")->excludes("--schedule");
    auto& move = add_camera_command(group, "move", "Move a camera to another device", move_camera);
    add_text(move, "DEVICE", camera_.device, "", "By default, the other one with the most headroom");
    add_force(move);
    auto& remove = add_camera_command(group, "remove", "Remove a camera; its events stay", remove_camera);
    for (auto* command : {&update, &remove}) {
      add_text(*command, "--etag", camera_.etag, "ETAG",
               "Refuse if the camera has changed since this was read");
    }

    add_import_and_export(group);
    add_client(group, "duplicates", "List cameras that show the same view", [this] {
      list_duplicates(threshold_, client_);
    }).add_option("--threshold", threshold_, "The least correlation, above 0 and at most 1 [0.95]");
  }

  void add_import_and_export(CLI::App& group) {
    auto& in = add_client(group, "import", "Add and update cameras from a CSV or YAML file",
                          [this] { import_cameras(inventory_, client_); });
    auto& out = add_client(group, "export", "Write the cameras to a CSV or YAML file, without secrets",
                           [this] { export_cameras(inventory_, client_); });
    for (auto* command : {&in, &out}) {
      add_text(*command, "FILE", inventory_.file, "", "A .csv or .yaml file, or -")->required();
      add_choice(*command, "--format", inventory_.format, {"csv", "yaml"}, "Whatever the file is called");
    }
    in.add_flag("--dry-run", inventory_.dry_run, "Only show the difference");
    in.add_flag("--replace", inventory_.replace, "Return what the file does not name to its default");
    add_text(in, "--defaults", inventory_.defaults, "FILE.yaml", "Defaults and groups for the cameras");
    add_text(in, "--password-file", inventory_.password_file, "FILE", "For cameras that the file gives none");
  }

  void add_discover() {
    auto& command = *app_.add_subcommand("discover", "Find ONVIF cameras and the addresses of their streams");
    command.callback([this] { discover(discover_, client_); });
    auto* hosts = command.add_option("HOST", discover_.hosts, "Ask these, and send no probe")->type_name("");
    add_address(command, "--probe", discover_.probe, "Where the WS-Discovery probe goes")->excludes(hosts);
    add_text(command, "--from", discover_.from, "ADDRESS", "The local address on the cameras' network")
        ->excludes(hosts);
    command.add_option("--wait", discover_.wait_seconds, "For answers to the probe [3]")
        ->type_name("SECONDS");
    auto* user = add_text(command, "--user", discover_.user, "NAME", "For the cameras' login");
    user->needs(add_text(command, "--password-file", discover_.password_file, "FILE",
                         "Holds the password, as one line")
                    ->needs(user));
    add_choice(command, "--stream", discover_.stream, {"sub", "main"}, "The one to offer");
    add_text(command, "-o,--output", discover_.output, "FILE",
             "A .csv or .yaml file for cameras import, or -");
    add_json(command);
  }

  void add_reference() {
    app_.add_subcommand("manual", "Print the manual page")->callback([this] { print(manual_page(app_)); });
    app_.add_subcommand("completion", "Print the completion for bash")->callback([this] {
      print(bash_completion(app_));
    });
  }

  void add_capacity() {
    auto& command = add_client(app_, "capacity", "Show how many cameras each device sustains", {});
    command.callback([this, &command] {
      if (command.get_subcommands().empty()) show_capacity(capacity_, client_);
    });
    add_planning_commands(command, client_, open_device_);
    add_access_flags(*command.get_subcommand("measure"));
    add_profile(command, capacity_.profile, "The cameras to count");
    add_settings(command, capacity_.settings);
    add_decoder(command, capacity_.decoder);
    auto* watch = command.add_flag("-w,--watch", capacity_.watch, "Keep showing it as it changes");
    command.add_option("--interval", capacity_.interval_seconds, "Between reports [2]")
        ->type_name("SECONDS")
        ->needs(watch);
  }

  void add_devices() {
    auto& group = add_client(app_, "devices", "List, drain and undrain devices", {});
    group.require_subcommand(0, 1)->callback([this, &group] {
      if (group.get_subcommands().empty()) list_devices(client_);
    });
    add_client(group, "list", "List the devices", [this] { list_devices(client_); });
    for (auto* command :
         {&add_client(group, "drain", "Move a device's cameras to the others, and give it no more",
                      [this] { drain_device(device_, client_); }),
          &add_client(group, "undrain", "Let a device take cameras again",
                      [this] { undrain_device(device_, client_); })}) {
      add_text(*command, "DEVICE", device_, "", "Its id, or an alias such as cuda:0")->required();
    }
  }

  void add_events() {
    auto& command =
        add_client(app_, "events", "List or follow events", [this] { show_events(events_, client_); });
    auto* follow = command.add_flag("-f,--follow", events_.follow, "Print events as they happen");
    command.add_option("--camera", events_.cameras, "Only these cameras")->type_name("ID")->delimiter(',');
    command.add_option("--type", events_.types, "Only these types")->type_name("TYPE")->delimiter(',');
    auto* limit = command.add_option("-n,--limit", events_.limit,
                                     "How many past events; 0 is all [100; none to follow]");
    add_text(command, "--after", events_.after, "EVENT_ID", "Resume after this event")
        ->needs(follow)
        ->excludes(limit);
    add_text(command, "--since", events_.since, "TIME",
             "From this time in UTC, or this long ago: 2025-03-01T08:30, 15m, 7d")
        ->excludes("--after");
    add_text(command, "--until", events_.until, "TIME", "Before this time, likewise")->excludes(follow);
  }

  void add_snapshot() {
    auto& command = add_client(app_, "snapshot", "Save a camera's next frame",
                               [this] { save_snapshot(snapshot_, client_); });
    add_text(command, "ID", snapshot_.id, "", "The camera")->required();
    add_choice(command, "--kind", snapshot_.kind, {"picture", "analyzed", "mask", "edges"}, "What to save");
    add_text(command, "-o,--output", snapshot_.output, "FILE",
             "A .jpg or .png file, or - [ID.jpg, ID-mask.png ...]");
  }

  void add_evidence() {
    auto& command = add_client(app_, "evidence", "Save the picture or clip of an event",
                               [this] { save_evidence(evidence_, client_); });
    add_text(command, "EVENT_ID", evidence_.event, "", "The event")->required();
    command.add_flag("--clip", evidence_.clip, "The clip rather than the picture");
    add_text(command, "-o,--output", evidence_.output, "FILE", "A file, or - [EVENT_ID.jpg, EVENT_ID.mp4]");
  }

  void add_probe() {
    auto& command = *app_.add_subcommand("probe", "Show what a camera sends, or why it does not");
    command.callback([this] { probe(probe_, client_); });
    add_text(command, "URI", probe_.camera.uri, "", "The camera; no service is needed")->required();
    add_connection(command, probe_.camera);
    add_text(command, "-o,--output", probe_.output, "FILE", "For the snapshot, a .jpg or .png file");
    command.add_option("--seconds", probe_.seconds, "The longest to wait for a second keyframe")
        ->capture_default_str()
        ->check(CLI::Range(1.0, 600.0));
    add_json(command);
  }

  void add_backup() {
    auto& command =
        *app_.add_subcommand("backup", "Copy the cameras and events, also while the service runs");
    command.callback([this] { backup(backup_, client_); });
    add_text(command, "FILE", backup_.file, "", "A new file, or an earlier backup to replace")->required();
    add_text(command, "--config", backup_.config, "FILE.yaml", "The service's configuration");
    add_text(command, "--state", backup_.state, "DIR", "Its state folder [~/.local/state/ocelli]");
    add_json(command);
  }

  void add_analyze() {
    auto& command = *app_.add_subcommand("analyze", "Analyse a video file");
    command.callback([this] { analyze(analyze_, client_, open_device_); });
    add_text(command, "INPUT", analyze_.input, "", "An MP4, MKV, AVI or TS file")->required();
    add_device(command, analyze_.device);
    command.add_option("--gpu", analyze_.gpu, "Which GPU, counted from 0");
    add_decoder(command, analyze_.decoder);
    add_settings(command, analyze_.settings);
    add_text(command, "--start-time", analyze_.start_time, "TIME",
             "When the clip begins [1970-01-01T00:00:00Z]");
    add_text(command, "--events", analyze_.events, "FILE.jsonl", "Write the events, one a line");
    add_text(command, "--masks", analyze_.masks, "DIR", "Write each frame's mask, as 000001.png and on");
    add_text(command, "--edges", analyze_.edges, "DIR", "Write each frame's edges, likewise");
    add_text(command, "--tracks", analyze_.tracks, "FILE.txt", "Write the tracks, as MOTChallenge rows");
    add_text(command, "--video", analyze_.video, "FILE.mp4",
             "Write the clip with masks, tracks, zones and lines drawn on it");
    add_json(command);
  }

  void add_simulate() {
    auto& command =
        *app_.add_subcommand("simulate", "Serve a clip in a loop as RTSP cameras /cam1, /cam2 ...");
    command.callback([this] { simulate(simulate_, client_); });
    add_text(command, "CLIP", simulate_.clip, "", "An MP4, MKV, AVI or TS file")->required();
    command.add_option("--cameras", simulate_.cameras, "How many")
        ->capture_default_str()
        ->check(CLI::Range(1, max_simulated_cameras));
    add_profile(command, simulate_.profile, "Encode the clip to this first");
    add_address(command, "--listen", simulate_.listen, "Port 0 takes a free one");
    command.add_option("--report-every", simulate_.report_seconds, "Between reports of lateness")
        ->type_name("SECONDS")
        ->capture_default_str()
        ->check(CLI::Range(0.1, 86400.0));
    add_json(command);
  }

  void add_doctor() {
    auto& command = *app_.add_subcommand("doctor", "Check that this machine can run the service");
    command.callback([this] { doctor(doctor_, client_, open_device_); });
    add_text(command, "--config", doctor_.config, "FILE.yaml",
             "Check this, its devices and its state folder");
    add_text(command, "--device", doctor_.device, "auto|cpu|cuda|cuda:0,cuda:1", "What to check")
        ->check(parsed_by([](const std::string& text) { parse_devices({&text, 1}, 0, {}); }));
    add_text(command, "--state", doctor_.state, "DIR", "The state folder [~/.local/state/ocelli]");
    add_json(command);
  }

  void add_health() {
    auto& command = *app_.add_subcommand("health", "Ask a running service whether it is well");
    command.callback([this] { check_health(health_); });
    add_address(command, "--http", health_.http, "The service's HTTP address")->envname("OCELLI_HTTP");
    command.add_flag("--ready", health_.ready, "Ask /readyz in place of /healthz");
  }

  const DeviceOpener& open_device_;
  CLI::App app_{"Ocelli watches cameras for motion, and says how many more a GPU can take.", "ocelli"};
  Client client_;
  ServeFlags serve_;
  CameraFlags camera_;
  std::optional<double> threshold_;
  CapacityFlags capacity_;
  std::string device_;
  EventFlags events_;
  SnapshotFlags snapshot_;
  EvidenceFlags evidence_;
  ProbeFlags probe_;
  BackupFlags backup_;
  AnalyzeFlags analyze_;
  SimulateFlags simulate_;
  InventoryFlags inventory_;
  DiscoverFlags discover_;
  DoctorFlags doctor_;
  HealthFlags health_;
};

// The parser quotes arguments that it cannot place, and any of them may hold a secret.
std::string without_secrets(std::string message, std::span<const char* const> arguments) {
  for (const std::string argument : arguments) {
    if (argument.starts_with("--password") && !argument.starts_with("--password-file")) {
      return "a password is given with --password-file, so that other users cannot see it";
    }
    if (argument == "--token" || argument.starts_with("--token=")) {
      return "a token is given with --token-file or OCELLI_TOKEN, so that other users cannot see it";
    }
    const auto safe = redact_uri(argument);
    if (const auto at = message.find(argument); at != std::string::npos)
      message.replace(at, argument.size(), safe);
  }
  return message;
}

int refuse_usage(const CLI::App& app, std::string problem) {
  std::string command = "ocelli";
  const auto* named = &app;
  while (!named->get_subcommands().empty()) {
    named = named->get_subcommands().front();
    command += " " + named->get_name();
  }
  std::vector<std::string> choices;
  for (const auto* choice : named->get_subcommands({})) choices.push_back(choice->get_name());
  if (const auto rest = named->remaining();
      !choices.empty() && !rest.empty() && !rest.front().starts_with('-')) {
    problem = "unknown command " + quote(rest.front()) + ": the commands are " + join(choices, ", ");
  }
  const char* const see = problem.ends_with('?') ? " See '" : "; see '";
  std::cerr << "ocelli: " << printable(problem) << see << command << " --help'\n";
  return exit_usage;
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const DeviceOpener& open_device) {
  prepare_process();
  CommandLine line(open_device);
  CLI::App& app = line.app();
  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return 0;
    std::cerr << app.help();
    return exit_usage;
  } catch (const CLI::Success& shown) {
    return app.exit(shown);
  } catch (const CLI::ParseError& error) {
    return refuse_usage(app, without_secrets(error.what(), {argv, argv + argc}));
  } catch (const UsageError& error) {
    return refuse_usage(app, error.what());
  } catch (const std::exception& error) {
    std::cerr << "ocelli: " << printable(error.what()) << '\n';
    return exit_failed;
  }
}

}  // namespace ocelli
