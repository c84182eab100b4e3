#include "service/cli/service.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <tuple>

#include "service/api/handlers.h"
#include "service/cli/listener.h"
#include "service/cli/process.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/node/node.h"
#include "service/outputs/metrics/exposition.h"
#include "service/outputs/sinks/sinks.h"
#include "service/store/state_folder.h"

namespace ocelli::cli {
namespace {

// Container runtimes kill after 10 s, and a lost GPU can hang any call.
constexpr Seconds shutdown_limit{8};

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

// The driver takes some 25 ms to close each hardware decoder, one after another, whatever the threads and
// contexts. Leaving them to the end of the process puts that time after everything has been saved. Declare it
// before everything that has something to save.
class QuickExit {
 public:
  QuickExit() = default;
  QuickExit(const QuickExit&) = delete;
  QuickExit& operator=(const QuickExit&) = delete;
  ~QuickExit() {
    if (!leaving_) return;
    std::fflush(nullptr);
    std::_Exit(0);
  }

  void leave(std::span<ChosenDevice> devices) {
    for (ChosenDevice& chosen : devices) std::ignore = chosen.device.release();
    leaving_ = true;
  }

 private:
  bool leaving_ = false;
};

void log_devices(std::span<const ChosenDevice> devices) {
  for (const auto& chosen : devices) {
    spdlog::info("ocelli {} {}", version(), chosen.explanation);
    if (const auto& lack = chosen.device->info().no_hardware_decoding; !lack.empty()) {
      spdlog::warn("cameras are decoded in software: {}", lack);
    }
  }
}

void log_model(const ModelChoice& model, const std::string& no_model) {
  if (!no_model.empty()) {
    spdlog::log(model.file.empty() ? spdlog::level::info : spdlog::level::warn, "{}", no_model);
  } else if (!model.file.empty()) {
    spdlog::info("using the model {}", printable(model.file.string()));
  }
}

std::string picture_of(Api& api, const std::string& event) {
  v1::GetEvidenceRequest request;
  request.set_event_id(event);
  return api.call<v1::Evidence>(request).data();
}

}  // namespace

// Each part uses only those before it, and so ends before them.
void run_service(ServeOptions options, const fleet::WorkerFlags& worker_flags,
                 const DeviceOpener& open_device, const Output& output,
                 const std::function<void(CameraEditor&)>& on_hangup) {
  QuickExit quick_exit;
  // Whatever can fail quickly does so before anything is logged or calibrated.
  options.worker = worker_flags.enabled;
  const auto worker_options =
      options.worker ? fleet::to_worker_options(worker_flags, options.grpc) : fleet::WorkerOptions{};
  require_free(options.grpc, "gRPC");
  require_free(options.http, "HTTP");

  // The state. A worker starts no camera that Kubernetes has not named, and writes no password to its disk.
  const StateFolder state(options.state);
  Store store(state.database());
  CameraStore records(store, options.worker ? CameraStore::Records::elsewhere : CameraStore::Records::here);
  EventLog log(store, options.retention);
  auto opened = open_with_model(options.devices, options.every_gpu, options.model, open_device);
  auto& devices = opened.devices;
  if (options.worker) fleet::require_one_device(devices.size());
  if (options.access.admin_token.empty()) options.access.admin_token = state.admin_token();
  const Access access(options.access);
  if (options.links.key_file.empty()) options.links.key_file = state.link_key();
  LinkSigner links(options.links);

  // The cameras.
  log_devices(devices);
  log_model(options.model, opened.no_model);
  spdlog::info("state is in {}; calibrating, unless that is cached", options.state.string());
  DeviceFailure failure;
  options.on_failure = [&](const Error& error) { failure.record(error); };
  options.engine.leave_decoders_at_end = std::ranges::any_of(
      devices, [](const ChosenDevice& chosen) { return chosen.device->info().decode_engines > 0; });
  options.capacity.cache_folder = state.calibration();
  options.evidence.folder = state.evidence();
  options.search.folder = state.search();
  options.views = state.views();
  if (options.worker) options.cameras.reset();
  Node node(devices, records, log, options);
  stop_on_signal();

  // The API and the outputs. Each calls the other, and neither before the ports are open.
  Sinks* all_sinks = nullptr;
  Handlers handlers(
      node, {.default_profile = options.profiles.front(),
             .max_subscribers = options.max_subscribers,
             .describe_system = [&](v1::System& system) { all_sinks->describe(system); },
             .test_receiver = [&](const auto& request) { return all_sinks->test(request, stop_requested); }});
  const SinkFleet in_fleet = options.worker ? fleet::sink_fleet(worker_options) : SinkFleet{};
  Sinks sinks(options.sinks, log,
              {.cameras = node.reader(),
               .store = store,
               .evidence = node.evidence(),
               .links = links,
               .fleet = in_fleet,
               .links_lead_to_fleet = options.worker && options.links.public_url,
               .service_name = service_name(log),
               .picture = [&](const std::string& event) { return picture_of(handlers, event); },
               .arm = options.worker ? in_fleet.arm
                                     : [&](const v1::ArmCamerasRequest&
                                               request) { handlers.call<v1::ArmCamerasResponse>(request); }});
  all_sinks = &sinks;
  const auto metrics = [&](const HttpPages::Cameras& only) {
    Scrape scrape;
    scrape.add_process(handlers.subscribers());
    node.add_metrics(scrape, options.profiles);
    sinks.add_metrics(scrape);
    if (only) scrape.keep_cameras(*only);
    return std::move(scrape).text();
  };
  std::atomic<bool> joining = options.worker;
  const auto readiness = [&] { return stop_requested() ? "stopping" : joining ? "joining the fleet" : ""; };
  Listener listener(
      options, handlers, access, links,
      {.metrics = metrics, .health_check = [&] { return failure.reason(); }, .readiness_check = readiness});
  sinks.start();
  listener.announce(device_name(devices.front().device->info().id), output);
  std::optional<fleet::Worker> worker;
  if (options.worker)
    worker.emplace(worker_options, listener.grpc_address().text(), node, [&] { joining = false; });

  wait_until_stopped([&] { on_hangup(node.editor()); });

  // A device that fails meanwhile repeats the request.
  if (worker && failure.reason().empty()) worker->drain(stop_repeated, [&] { return sinks.undelivered(); });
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
  if (options.engine.leave_decoders_at_end) quick_exit.leave(devices);
}

}  // namespace ocelli::cli
