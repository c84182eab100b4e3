#include "service/cli/controller_command.h"

#include <glib.h>
#include <spdlog/spdlog.h>

#include "service/cli/listener.h"
#include "service/fleet/api/fleet_api.h"
#include "service/fleet/api/metrics.h"
#include "service/fleet/api/worker_links.h"
#include "service/fleet/password_roles.h"
#include "service/model/version.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

constexpr const char* election_lease = "ocelli-controller";
// Within the 10 s after which container runtimes kill, and longer than giving up the Lease can take.
constexpr Seconds shutdown_limit{9};

// Two controllers on one host must not take each other's Lease for their own.
std::string identity_of(const ControllerFlags& flags) {
  return flags.name.empty() ? fmt::format("{}-{:08x}", g_get_host_name(), g_random_int()) : flags.name;
}

}  // namespace

void run_controller(const ControllerFlags& flags, const Output& output) {
  exit_on_signal();
  survive_broken_pipes();
  survive_hangups();
  const auto options = to_options(listener_config(flags));
  set_log_level(options);
  require_free(options.grpc, "gRPC");
  require_free(options.http, "HTTP");
  const Access access(options.access);
  const auto profile = parse_profile(flags.profile);
  kube::Client client(kube::Cluster::of_pod(flags.service_account.empty() ? kube::pod_account_folder
                                                                          : flags.service_account));
  const fleet::FleetView view(client);
  fleet::WorkerLinks workers(
      view,
      {{.token_file = flags.worker_token_file, .authority_file = flags.worker_ca}, flags.worker_server_name});

  const auto identity = identity_of(flags);
  spdlog::info("ocelli {} is controller {} of the namespace {}", version(), identity,
               client.cluster().name_space);
  stop_on_signal();
  kube::Election election(client, {.lease = election_lease, .identity = identity});
  fleet::Placer placer(client, view, election, {profile, flags.spare_workers});
  const fleet::PasswordRoles password_roles(client, view, election);
  fleet::FleetCameras cameras(client, view, placer, workers, options.engine.capture.networks);
  const fleet::ControllerParts parts{view, election, placer, workers, cameras};
  fleet::FleetApi api(parts, {profile, flags.max_subscribers});
  const auto readiness = [&] {
    if (stop_requested()) return "stopping";
    return view.filled() ? "" : "the fleet has not been read from Kubernetes yet";
  };
  Listener listener(options, api, access,
                    {.metrics = [&] { return fleet::render_metrics(parts, api.subscribers()); },
                     .health_check = [] { return ""; },
                     .readiness_check = readiness});
  listener.announce({}, output);

  wait_until_stopped([] { spdlog::info("SIGHUP: there is no file of cameras to read again"); });
  exit_within(shutdown_limit, 0);
  spdlog::info("stopping");
  // First, as a call in progress may wait for a worker until the time is up.
  election.resign();
  listener.stop_being_healthy();
  api.end_streams();
}

}  // namespace ocelli::cli
