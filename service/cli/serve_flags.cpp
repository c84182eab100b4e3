#include "service/cli/serve_flags.h"

#include "service/cli/common_flags.h"

namespace ocelli::cli {
namespace {

void add_worker(const Command& command, fleet::WorkerFlags& flags) {
  command.toggle("--worker", flags.enabled, "Run the cameras that a fleet assigns, on one device");
  for (const Flag flag :
       {command.text("--worker-name", flags.name, "NAME",
                     "Its name in the fleet, which no other may have [$POD_NAME]"),
        command.text("--node-name", flags.node, "NAME", "The node whose labels cameras select [$NODE_NAME]"),
        command.text("--advertise", flags.advertise, "HOST:PORT",
                     "Where controllers reach its API; needed if --grpc is every address [as --grpc]"),
        command
            .number("--drain-timeout", flags.drain_seconds,
                    "How long a stop waits for its cameras to move; a second signal ends the wait", "SECONDS")
            .range(0, 86400),
        command.text("--service-account", flags.account, "DIR",
                     "The folder with ca.crt, token and namespace [the pod's]")}) {
    flag.needs("--worker");
  }
}

}  // namespace

void add_serve(const Command& program) {
  const auto command = program.add_command("serve", "Run the service");
  auto& flags = command.runs(serve);
  command.text("--config", flags.config, "FILE.yaml", "The configuration; flags win over it");
  add_device_list(command, flags.device, "What analyses; auto takes every GPU, or the CPU if there is none");
  command.number("--gpu", flags.gpu, "The one GPU that auto and cuda mean, counted from 0");
  command.text("--state", flags.state, "DIR", "Where cameras and events are kept [~/.local/state/ocelli]");
  add_listener_flags(command, flags);
  command
      .text("--admin-token-file", flags.admin_token_file, "FILE",
            "Holds the admin's token, and is made if missing [admin.token in the state folder]")
      .or_from_environment("OCELLI_ADMIN_TOKEN_FILE");
  command.text("--media-root", flags.media_root, "DIR", "The folder whose files may be cameras");
  command.text("--secrets", flags.secrets, "DIR", "The folder whose files may be cameras' passwords");
  command.toggle("--no-admission", flags.no_admission, "Run every camera, whether or not it fits");
  command.toggle("--no-shedding", flags.no_shedding, "In an overload, drop frames of every camera");
  command.toggle("--check", flags.check, "Only check the configuration");
  add_worker(command, flags.worker);
  command.add_json();
}

}  // namespace ocelli::cli
