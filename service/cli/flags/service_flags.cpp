#include "service/cli/controller_command.h"
#include "service/cli/flags/groups.h"
#include "service/cli/flags/program.h"

namespace ocelli::cli {
namespace {

void add_listener(CLI::App& command, ListenerFlags& flags) {
  add_address(command, "--grpc", flags.grpc, "For the API [" + std::string(default_grpc_address) + "]");
  add_address(command, "--http", flags.http,
              "For the console, JSON, metrics and probes [" + std::string(default_http_address) + "]");
  add_text(command, "--tls-cert", flags.tls_cert, "FILE", "The service's certificate, for both ports");
  add_text(command, "--tls-key", flags.tls_key, "FILE", "Its key");
  add_text(command, "--tls-client-ca", flags.tls_client_ca, "FILE", "Who issues client certificates");
  add_text(command, "--users-file", flags.users_file, "FILE", "Lines of NAME viewer|admin [TOKEN]");
  command.add_option("--allow-host", flags.allowed_hosts, "A further name under which HTTP is reached")
      ->type_name("NAME")
      ->delimiter(',');
  command.add_flag("--insecure", flags.insecure, "Allow addresses other than loopback without TLS or users");
  command
      .add_option("--allow-network", flags.allowed_networks, "Where cameras and webhooks may be [anywhere]")
      ->type_name("CIDR")
      ->delimiter(',');
  add_choice(command, "--log-level", flags.log_level, {"debug", "info", "warning", "error"}, "[info]");
}

void add_worker(CLI::App& command, fleet::WorkerFlags& flags) {
  auto* const worker = command.add_flag("--worker", flags.enabled, "Run the cameras that a fleet assigns");
  add_text(command, "--worker-name", flags.name, "NAME", "Its name in the fleet [$POD_NAME]")->needs(worker);
  add_text(command, "--node-name", flags.node, "NAME", "The node whose labels cameras select [$NODE_NAME]")
      ->needs(worker);
  add_text(command, "--advertise", flags.advertise, "HOST:PORT",
           "Where controllers reach its API [as --grpc]")
      ->needs(worker);
  command
      .add_option("--drain-timeout", flags.drain_seconds,
                  "How long a stop waits for its cameras to move [60]")
      ->type_name("SECONDS")
      ->check(CLI::Range(0, 86400).description(""))
      ->needs(worker);
  add_text(command, "--service-account", flags.account, "DIR", "With ca.crt, token and namespace [the pod's]")
      ->needs(worker);
}

}  // namespace

void add_serve(Program& program) {
  auto& flags = program.keep<ServeFlags>();
  auto& command = *program.app.add_subcommand("serve", "Run the service");
  command.callback([&] { serve(flags, program.client, program.open_device); });
  add_text(command, "--config", flags.config, "FILE.yaml", "The configuration; flags win over it");
  add_devices_flag(command, flags.device, "What analyses; auto takes every GPU, or the CPU if there is none");
  command.add_option("--gpu", flags.gpu, "The one GPU that auto and cuda mean, counted from 0");
  add_text(command, "--state", flags.state, "DIR",
           "Where cameras and events are kept [~/.local/state/ocelli]");
  add_listener(command, flags);
  add_text(command, "--admin-token-file", flags.admin_token_file, "FILE",
           "Holds the admin's token, and is made if missing [admin.token in the state folder]")
      ->envname("OCELLI_ADMIN_TOKEN_FILE");
  add_text(command, "--media-root", flags.media_root, "DIR", "The folder whose files may be cameras");
  add_text(command, "--secrets", flags.secrets, "DIR", "The folder whose files may be cameras' passwords");
  command.add_flag("--no-admission", flags.no_admission, "Run every camera, whether or not it fits");
  command.add_flag("--no-shedding", flags.no_shedding, "In an overload, drop frames of every camera");
  command.add_flag("--check", flags.check, "Only check the configuration");
  add_worker(command, flags.worker);
  program.add_json(command);
}

void add_controller(Program& program) {
  auto& flags = program.keep<ControllerFlags>();
  auto& command = *program.app.add_subcommand("controller", "Place a fleet's cameras, and serve its API");
  command.callback([&] { run_controller(flags, program.client); });
  add_listener(command, flags);
  add_text(command, "--name", flags.name, "NAME", "In the election [the host's]")->envname("POD_NAME");
  add_text(command, "--service-account", flags.service_account, "DIR",
           "With ca.crt, token and namespace [the pod's]");
  add_text(command, "--worker-ca", flags.worker_ca, "FILE", "Who issued the workers' certificates");
  add_text(command, "--worker-server-name", flags.worker_server_name, "NAME",
           "The name in them [the host that each advertises]")
      ->needs("--worker-ca");
  add_text(command, "--worker-token-file", flags.worker_token_file, "FILE",
           "Holds a token that is an admin's on the workers");
  add_profile(command, flags.profile, "Assumed for a camera until it is known");
  command.add_option("--spare-workers", flags.spare_workers, "Counted among the workers needed")
      ->capture_default_str()
      ->check(CLI::Range(0, 1000));
  command.add_option("--max-subscribers", flags.max_subscribers, "Open streams, together")
      ->capture_default_str()
      ->check(CLI::Range(1, 4096));
  program.add_json(command);
}

void add_backup(Program& program) {
  auto& flags = program.keep<BackupFlags>();
  auto& command =
      *program.app.add_subcommand("backup", "Copy the cameras and events, also while the service runs");
  command.callback([&] { backup(flags, program.client); });
  add_text(command, "FILE", flags.file, "",
           "A new file or an earlier backup; FOLDER/ also gets views and evidence")
      ->required();
  auto& back =
      *program.app.add_subcommand("restore", "Put a backup in the place of a stopped service's state");
  back.callback([&] { restore(flags, program.client); });
  add_text(back, "BACKUP", flags.file, "", "A file or a folder that 'ocelli backup' made")->required();
  for (auto* each : {&command, &back}) {
    add_text(*each, "--config", flags.config, "FILE.yaml", "The service's configuration");
    add_text(*each, "--state", flags.state, "DIR", "Its state folder [~/.local/state/ocelli]");
    program.add_json(*each);
  }
}

void add_doctor(Program& program) {
  auto& flags = program.keep<DoctorFlags>();
  auto& command = *program.app.add_subcommand("doctor", "Check that this machine can run the service");
  command.callback([&] { doctor(flags, program.client, program.open_device); });
  add_text(command, "--config", flags.config, "FILE.yaml", "Check this, its devices and its state folder");
  add_devices_flag(command, flags.device, "What to check");
  add_text(command, "--state", flags.state, "DIR", "The state folder [~/.local/state/ocelli]");
  program.add_json(command);
}

void add_health(Program& program) {
  auto& flags = program.keep<HealthFlags>();
  auto& command = *program.app.add_subcommand("health", "Ask a running service whether it is well");
  command.callback([&] { check_health(flags); });
  add_address(command, "--http", flags.http, "The service's HTTP address")->envname("OCELLI_HTTP");
  command.add_flag("--ready", flags.ready, "Ask /readyz in place of /healthz");
}

}  // namespace ocelli::cli
