#include <glib.h>
#include <spdlog/spdlog.h>

#include "service/cli/command.h"
#include "service/cli/common_flags.h"
#include "service/cli/listener.h"
#include "service/cli/process.h"
#include "service/fleet/api/fleet_api.h"
#include "service/fleet/api/worker_links.h"
#include "service/fleet/password_roles.h"
#include "service/model/version.h"

namespace ocelli::cli {
namespace {

struct ControllerFlags : ListenerFlags {
  std::string service_account;
  std::string name;
  fleet::WorkerSecurity workers;
  std::string profile = "1920x1080@25:h264";
  int spare_workers = 1;
  int max_subscribers = 64;
};

constexpr const char* election_lease = "ocelli-controller";
// Within the 10 s after which container runtimes kill, and longer than giving up the Lease can take.
constexpr Seconds shutdown_limit{9};

// Two controllers on one host must not take each other's Lease for their own.
std::string identity_of(const ControllerFlags& flags) {
  return flags.name.empty() ? fmt::format("{}-{:08x}", g_get_host_name(), g_random_int()) : flags.name;
}

void run_controller(const ControllerFlags& flags, const Output& output) {
  exit_on_signal();
  survive_broken_pipes();
  survive_hangups();
  const auto options = to_options(listener_config(flags));
  set_log_level(options);
  require_free(options.grpc, "gRPC");
  require_free(options.http, "HTTP");
  const Access access(options.access);
  LinkSigner links(options.links);
  const auto profile = parse_profile(flags.profile);
  kube::Client client(kube::Cluster::of_pod(flags.service_account));
  const fleet::FleetView view(client);
  fleet::WorkerLinks workers(view, flags.workers);

  const auto identity = identity_of(flags);
  spdlog::info("ocelli {} is controller {} of the namespace {}", version(), identity,
               client.cluster().name_space);
  stop_on_signal();
  kube::Election election(client, {.lease = election_lease, .identity = identity});
  fleet::Placer placer(client, view, election, {profile, flags.spare_workers});
  const fleet::PasswordRoles password_roles(client, view, election);
  fleet::FleetCameras cameras(client, view, placer, workers, options.engine.capture.networks);
  fleet::FleetApi api({view, election, placer, workers, cameras}, profile, flags.max_subscribers);
  const auto readiness = [&] {
    if (stop_requested()) return "stopping";
    return view.filled() ? "" : "the fleet has not been read from Kubernetes yet";
  };
  // None of its series is a camera's.
  const auto metrics = [&](const HttpPages::Cameras& only) { return only ? "" : api.metrics(); };
  Listener listener(options, api, access, links,
                    {.metrics = metrics, .health_check = [] { return ""; }, .readiness_check = readiness});
  listener.announce({}, output);

  wait_until_stopped([] { spdlog::info("SIGHUP: there is no file of cameras to read again"); });
  exit_within(shutdown_limit, 0);
  spdlog::info("stopping");
  // First, as a call in progress may wait for a worker until the time is up.
  election.resign();
  listener.stop_being_healthy();
  api.end_streams();
}

}  // namespace

void add_controller(const Command& program) {
  const auto command = program.add_command("controller", "Place a fleet's cameras, and serve its API");
  auto& flags = command.runs(run_controller);
  add_listener_flags(command, flags);
  command.text("--name", flags.name, "NAME", "Its name in the election [the host's, with a random ending]")
      .or_from_environment("POD_NAME");
  command.text("--service-account", flags.service_account, "DIR",
               "The folder with ca.crt, token and namespace [the pod's]");
  command.text("--worker-ca", flags.workers.client.authority_file, "FILE",
               "Who issued the workers' certificates");
  command
      .text("--worker-server-name", flags.workers.server_name, "NAME",
            "The name in those certificates [the host that each advertises]")
      .needs("--worker-ca");
  command.text("--worker-token-file", flags.workers.client.token_file, "FILE",
               "Holds a token that is an admin's on the workers");
  add_profile(command, flags.profile, "Assumed for a camera that declares none and has never streamed");
  command.number("--spare-workers", flags.spare_workers, "Counted among the workers needed").range(0, 1000);
  command.number("--max-subscribers", flags.max_subscribers, "How many streams may be open at once")
      .range(1, 4096);
  command.add_json();
}

}  // namespace ocelli::cli
