#include "service/tools/planning/measure.h"

#include <fmt/core.h>

#include <cmath>

#include "ocelli/v1/device.pb.h"
#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/camera_sample.h"
#include "pipeline/calibration/capacity_estimator.h"
#include "pipeline/calibration/presence.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/simulator/simulator_clip.h"
#include "service/model/convert.h"
#include "service/model/machine_report.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/measurement.h"
#include "service/transport/grpc/grpc_client.h"

namespace ocelli {
namespace {

using cli::counted;

bool is_camera(const Source& input) {
  return source_kind(input.uri) != SourceKind::file;
}

int cameras_at_server(const MeasureOptions& options, const DeviceInfo& device) {
  const Address server = Address::parse(options.server, "--server");
  // Every host has a device called cpu.
  if (device.kind == DeviceKind::cpu && !server.loopback()) return 0;
  try {
    const auto listed =
        connect(server, options.security)->call<v1::ListDevicesResponse>(v1::ListDevicesRequest());
    for (const auto& each : listed.devices()) {
      if (each.name() == device_name(device.id)) return each.cameras();
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
  }
  return 0;
}

void require_idle(const DeviceInfo& device, const MeasureOptions& options) {
  std::string user = "another process on this host has live cameras";
  if (!Presence::of(Presence::live_cameras(device))) {
    const int cameras = cameras_at_server(options, device);
    if (cameras == 0) return;
    user = fmt::format("the service at {} has {}", options.server, counted(cameras, "camera"));
  }
  throw Error(ErrorCode::failed_precondition,
              fmt::format("{} on {}, which measuring would overload: stop it, or measure another device",
                          user, device.name));
}

std::vector<AccessUnit> load_sample(const MeasureOptions& options, MeasureListener& listener) {
  const bool camera = is_camera(options.input);
  const auto show = [&](double done) { listener.on_progress(camera ? "Recording" : "Encoding", done); };
  if (camera) return record_sample(options.input, options.sample_length, show);
  return prepare_clip(source_path(options.input.uri), {.profile = options.profile, .on_progress = show});
}

v1::Measurement measurement_before(const MeasureOptions& options, const StreamInfo& stream,
                                   const Room& estimate) {
  const std::string& uri = options.input.uri;
  v1::Measurement measurement;
  measurement.set_source(printable(is_camera(options.input)
                                       ? redact_uri(split_credentials({uri}).uri)
                                       : std::filesystem::path(source_path(uri)).filename().string()));
  measurement.set_profile(to_string(stream));
  *measurement.mutable_analysis() = to_message(options.ramp.analysis);
  measurement.set_window_seconds(static_cast<int>(options.ramp.window.count()));
  measurement.set_latency_budget_seconds(options.ramp.latency_budget.count());
  measurement.set_estimated_cameras(estimate.cameras);
  measurement.set_estimated_bottleneck(std::string(to_string(estimate.bottleneck)));
  return measurement;
}

// Running out of time is what the search looks for. Running out of memory would end the process.
int safe_cameras(const Machine& machine, const CameraCost& cost) {
  ResourceLimits limits = machine.limits.with_headroom(0.2);
  for (const Resource resource : all_resources) {
    const bool fatal = resource == Resource::host_memory || resource == Resource::descriptors;
    if (!fatal) limits.total[resource] = HUGE_VAL;
  }
  return ResourcePool(limits).room_for(cost).cameras;
}

bool needs_decoder_limit(const Machine& machine, std::span<const CameraGroup> mix) {
  if (machine.device.decode_engines == 0 || machine.costs.calibration.session_limit.exact) return false;
  return fill_device(machine, mix, 0).bottleneck == Resource::decoder_sessions;
}

// Returns false if it was interrupted.
bool run_search(Device& device, const std::vector<AccessUnit>& clip, const Machine& machine,
                const Workload& workload, RampOptions options, RampSearch& search,
                v1::Measurement& measurement, MeasureListener& listener) {
  while (const auto cameras = search.next()) {
    options.on_progress = [&](std::string_view phase, double done) {
      listener.on_progress(fmt::format("{}, {}", counted(*cameras, "camera"), phase), done);
    };
    try {
      const RampStep step = run_step(device, clip, plan_decoders(machine, workload, *cameras), options);
      listener.on_task_ended();
      listener.on_step(*measurement.add_steps() = to_message(step));
      search.record(step.outcome);
    } catch (const Interrupted&) {
      listener.on_task_ended();
      return false;
    }
  }
  return true;
}

void add_notes(v1::Measurement& measurement, bool finished, int most) {
  double simulator_cores = 0;
  for (const auto& step : measurement.steps()) {
    if (step.cameras() == measurement.cameras()) simulator_cores = step.simulator_cores();
  }
  if (!finished) {
    measurement.add_notes("The search was interrupted.");
  } else if (measurement.cameras() >= most) {
    measurement.add_notes(
        fmt::format("No more than {} were tried, for --max-cameras or the host's memory and descriptors.",
                    cli::count(most)));
  } else if (measurement.is_lower_bound()) {
    measurement.add_notes(
        "With more cameras the simulator ran late, so the host was full or busy with other work.");
  }
  if (simulator_cores > 0) {
    measurement.add_notes(
        fmt::format("The simulator took {} cores of the host, which real cameras would not.",
                    cli::rounded(simulator_cores)));
  }
  if (measurement.window_seconds() < 20) {
    measurement.add_notes("The window was shorter than the 20 s that define real time.");
  }
}

}  // namespace

MeasureResult measure_machine(Device& device, const MeasureOptions& options, MeasureListener& listener) {
  device.analyzer().check(options.ramp.analysis);
  RoutedDecoder::check(device, options.ramp.decoder);
  require_idle(device.info(), options);
  const auto clip = load_sample(options, listener);
  listener.on_task_ended();
  // Looks give way to frames, so a search for the most that stay real time would say nothing of them.
  RampOptions ramp = options.ramp;
  ramp.analysis.detection.enabled = false;
  const Workload workload{
      .stream = profile_of(clip), .analysis = ramp.analysis, .decoder = ramp.decoder, .local = true};
  const CameraGroup group{1, workload};
  Machine machine =
      local_machine(device, options.capacity, {&group, 1}, [&] { listener.on_decoder_search(); });
  const Presence presence(Presence::live_cameras(device.info()));

  machine.costs.simulated = true;
  const CameraCost cost = machine.costs.require_costs(workload);
  const Room estimate = ResourcePool(machine.limits.with_headroom(0)).room_for(cost);
  v1::Measurement measurement = measurement_before(options, workload.stream, estimate);
  listener.on_estimate(measurement);

  const int most = std::clamp(safe_cameras(machine, cost), 1, options.max_cameras);
  RampSearch search(estimate.cameras, most, options.precision);
  const bool finished = run_search(device, clip, machine, workload, ramp, search, measurement, listener);
  if (measurement.steps().empty()) throw Interrupted();
  measurement.set_cameras(search.real_time());
  measurement.set_is_lower_bound(!finished || !search.behind());
  add_notes(measurement, finished, most);
  if (device.detector() != nullptr && options.ramp.analysis.detection.enabled)
    measurement.add_notes("The cameras ran without the detector. A plan from this report adds its looks.");

  const double cores = machine.limits.total[Resource::host_cpu];
  if (const auto others = disturbance(measurement, cores)) {
    measurement.add_notes(fmt::format(
        "Other processes took {:.1f} of {:g} cores, so an idle host would sustain more.", *others, cores));
  } else if (finished) {
    machine.costs.scale = scale_from(estimate, search);
  }
  MeasureResult result{to_report(machine), finished};
  *result.report.mutable_measurement() = std::move(measurement);
  return result;
}

Machine local_machine(Device& device, const CapacityOptions& options, std::span<const CameraGroup> mix,
                      const std::function<void()>& before_search) {
  const bool live = Presence::of(Presence::live_cameras(device.info()));
  const auto cached = CalibrationCache(options.cache_folder, device.info()).load();
  if (live && !cached) {
    throw Error(
        ErrorCode::failed_precondition,
        fmt::format("{} has live cameras, which calibration would disturb: give their service's --state "
                    "folder, or plan from a --report",
                    device.info().name));
  }
  CapacityEstimator estimator(device, options);
  if (!live && needs_decoder_limit(estimator.machine(), mix)) {
    before_search();
    estimator.find_decoder_limit();
  }
  Machine machine = estimator.machine();
  machine.costs.simulated = false;
  // What the service's cameras hold now is not the device's own.
  if (live) machine.limits.fixed[Resource::gpu_memory] = 0;
  return machine;
}

}  // namespace ocelli
