#include <spdlog/spdlog.h>

#include <atomic>
#include <mutex>

#include "service/api/handlers.h"
#include "service/cli/commands.h"
#include "service/cli/listener.h"
#include "service/config/serve_options.h"
#include "service/fleet/api/positions.h"
#include "service/fleet/worker/worker.h"
#include "service/model/device_list.h"
#include "service/model/fields.h"
#include "service/model/json.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/node/node.h"
#include "service/outputs/evidence/metrics.h"
#include "service/outputs/metrics/exposition.h"
#include "service/outputs/sinks/sink_config.h"
#include "service/outputs/sinks/sinks.h"
#include "service/store/state_folder.h"
#include "service/tools/figures.h"
#include "service/tools/output.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

// Container runtimes kill after 10 s. Open events end at once, but hundreds of hardware decoders take longer
// than that to close, and a lost GPU can hang any call.
constexpr Seconds shutdown_limit{8};

v1::Config config_of(const ServeFlags& flags) {
  auto config = listener_config(flags);
  if (!flags.device.empty()) config.add_device(flags.device);
  if (flags.gpu) config.set_gpu(*flags.gpu);
  if (!flags.state.empty()) config.set_state(flags.state);
  if (!flags.admin_token_file.empty()) config.set_admin_token_file(flags.admin_token_file);
  if (!flags.media_root.empty()) config.set_media_root(flags.media_root);
  if (!flags.secrets.empty()) config.set_secrets(flags.secrets);
  if (flags.no_admission) config.mutable_capacity()->set_admission(false);
  if (flags.no_shedding) config.mutable_engine()->set_shedding(false);
  return config;
}

YamlOrigin read_with_flags(const ServeFlags& flags, v1::Config& config) {
  auto origin = flags.config.empty() ? YamlOrigin() : read_config(flags.config, config);
  const auto overrides = config_of(flags);
  if (!overrides.device().empty()) config.clear_device();
  if (!overrides.allowed_networks().empty()) config.clear_allowed_networks();
  config.MergeFrom(overrides);
  for (const auto& path : populated_paths(overrides)) origin.forget(path);
  return origin;
}

// A bad file changes nothing, and stops nothing.
void reload(const ServeFlags& flags, v1::Config running, const ServeOptions& options, Node& node) try {
  if (flags.worker.enabled || !std::filesystem::is_regular_file(flags.config)) {
    return spdlog::info("SIGHUP: there is no file of cameras to read again");
  }
  v1::Config config;
  const auto origin = read_with_flags(flags, config);
  origin.blame([&] { node.reload(to_cameras(config, origin, options)); });
  spdlog::info("the cameras of {} were read again", flags.config);
  config.clear_cameras();
  running.clear_cameras();
  if (config.SerializeAsString() != running.SerializeAsString()) {
    spdlog::warn("other settings in {} have changed too, and take effect at the next start", flags.config);
  }
} catch (const std::exception& error) {
  spdlog::error("the cameras stay as they are: {}", printable(error.what()));
}

void report_check(v1::Config config, const Output& output) {
  if (!output.json)
    return print("The configuration is valid, with " + counted(config.cameras_size(), "camera") + ".\n");
  for (auto& camera : *config.mutable_cameras()) {
    camera.set_uri(redact_uri(camera.uri()));
    if (camera.has_password()) camera.set_password("***");
  }
  hide_webhook_urls(config);
  print(to_json(with_defaults(config), JsonLayout::indented));
}

// Why the device failed, once it has. Any thread may call it.
class DeviceFailure {
 public:
  void record(const Error& error) {
    const std::lock_guard lock(mutex_);
    reason_ = std::string("the device failed: ") + error.what();
    request_stop();
  }
  std::string reason() const {
    const std::lock_guard lock(mutex_);
    return reason_;
  }

 private:
  mutable std::mutex mutex_;
  std::string reason_;
};

void run(ServeOptions options, const v1::Config& config, const ServeFlags& flags, const Output& output,
         const DeviceOpener& open_device) {
  // Whatever can fail quickly does so before anything is logged or calibrated.
  const bool in_fleet = flags.worker.enabled;
  const auto worker_options =
      in_fleet ? fleet::prepare_worker(flags.worker, options) : fleet::WorkerOptions{};
  require_free(options.grpc, "gRPC");
  require_free(options.http, "HTTP");
  const StateFolder state(options.state);
  Store store(state.database());
  // A worker starts no camera that Kubernetes has not named, and writes no password to its disk.
  CameraStore cameras(store, in_fleet ? CameraStore::Records::elsewhere : CameraStore::Records::here);
  EventLog log(store, options.retention);
  const auto devices = open_devices(options.devices, options.every_gpu, open_device);
  if (in_fleet) fleet::require_one_device(devices.size());
  if (options.access.admin_token.empty()) options.access.admin_token = state.admin_token();
  const Access access(options.access);
  for (const auto& chosen : devices) {
    spdlog::info("ocelli {} {}", version(), chosen.explanation);
    if (const auto& lack = chosen.device->info().no_hardware_decoding; !lack.empty()) {
      spdlog::warn("cameras are decoded in software: {}", lack);
    }
  }
  spdlog::info("state is in {}; calibrating, unless that is cached", options.state.string());

  DeviceFailure failure;
  NodeOptions node_options{options.engine, options.capacity, options.media_root};
  node_options.capacity.cache_folder = state.calibration();
  if (!in_fleet) node_options.listed = options.cameras;
  node_options.on_failure = [&](const Error& error) { failure.record(error); };
  node_options.secrets = options.secrets;
  node_options.admission.enforce = options.admission;
  node_options.evidence = options.evidence;
  node_options.evidence.folder = state.evidence();
  node_options.views = state.views();
  node_options.worker = in_fleet;
  Node node(devices, cameras, log, node_options);
  stop_on_signal();
  const Sinks sinks(node, options.sinks, [&](v1::Event& event) {
    if (in_fleet) fleet::make_fleet_event(worker_options.name, event);
  });

  const auto describe = [&](v1::System& system) {
    sinks.describe(system);
    system.mutable_storage()->set_evidence_bytes(static_cast<std::int64_t>(node.evidence().status().bytes));
  };
  Handlers handlers(node, {options.profiles.front(), options.max_subscribers, describe});
  const auto metrics = [&] {
    return render_metrics(node,
                          with_evidence_metrics(sinks.metrics(node.histograms()), node.evidence().status()),
                          options.profiles, handlers.subscribers());
  };
  std::atomic<bool> joining = in_fleet;
  const auto readiness = [&] { return stop_requested() ? "stopping" : joining ? "joining the fleet" : ""; };
  Listener listener(
      options, handlers, access,
      {.metrics = metrics, .health_check = [&] { return failure.reason(); }, .readiness_check = readiness});
  listener.announce(device_name(devices.front().device->info().id), output);
  std::optional<fleet::Worker> worker;
  if (in_fleet)
    worker.emplace(worker_options, listener.grpc_address().text(), node, [&] { joining = false; });

  wait_until_stopped([&] { reload(flags, config, options, node); });
  // A device that fails meanwhile repeats the request.
  if (worker && failure.reason().empty()) worker->drain(stop_repeated, describe);
  const auto reason = failure.reason();
  exit_within(shutdown_limit, reason.empty() ? 0 : 1);
  if (worker) worker->leave();
  listener.stop_being_healthy();
  if (reason.empty()) {
    spdlog::info("stopping");
  } else {
    spdlog::critical("{}", reason);
  }
  // In this order, subscribers hear how open events ended.
  node.stop();
  handlers.end_streams();
  if (!reason.empty()) throw Error(ErrorCode::device_failed, "stopped, because the device failed");
}

}  // namespace

void serve(const ServeFlags& flags, const Output& output, const DeviceOpener& open_device) {
  exit_on_signal();
  survive_broken_pipes();
  survive_hangups();
  v1::Config config;
  const auto origin = read_with_flags(flags, config);
  origin.blame([&] {
    if (flags.worker.enabled) fleet::fit_to_worker(config);
    const auto options = to_options(config, origin);
    if (flags.check) return report_check(config, output);
    set_log_level(options);
    run(options, config, flags, output, open_device);
  });
}

}  // namespace ocelli::cli
