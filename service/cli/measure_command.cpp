#include <fmt/core.h>

#include <cmath>

#include "pipeline/calibration/camera_sample.h"
#include "pipeline/calibration/presence.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/media/reference_frames.h"
#include "pipeline/simulator/simulator_clip.h"
#include "service/cli/camera_source.h"
#include "service/cli/client.h"
#include "service/cli/local_machine.h"
#include "service/config/serve_options.h"
#include "service/model/convert.h"
#include "service/model/machine_report.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/html_report.h"
#include "service/tools/planning/measurement.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

namespace fs = std::filesystem;

class Interrupted : public Error {
 public:
  Interrupted() : Error(ErrorCode::unavailable, "interrupted") {}
};

void check_flags(const MeasureFlags& flags, const Client& client, bool from_camera) {
  if (from_camera && !flags.profile.empty())
    throw UsageError("--profile is for a clip; a camera is measured as it sends");
  if (!from_camera && !(flags.ca.empty() && flags.fingerprint.empty()))
    throw UsageError("--ca and --fingerprint are for a camera, not a clip");
  try {
    Address::parse(client.server, "--server");
    if (!flags.profile.empty()) parse_profile(flags.profile);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  const auto same = [](const fs::path& one, const fs::path& other) {
    return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
  };
  for (const std::string& output : {flags.report, flags.html}) {
    require_writable(output);
    if (!from_camera && same(output, source_path(flags.input)))
      throw UsageError("a report would replace the clip");
  }
  if (same(flags.report, flags.html)) throw UsageError("--report and --html name the same file");
}

// Every host has a device called cpu.
int cameras_at_server(const Client& client, const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu && !Address::parse(client.server, "--server").loopback()) return 0;
  try {
    const auto listed = connect(client)->list_devices({});
    for (const auto& each : listed.devices()) {
      if (each.name() == device_name(device.id)) return each.cameras();
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
  }
  return 0;
}

void require_idle(const DeviceInfo& device, const Client& client) {
  std::string user = "another process on this host has live cameras";
  if (!Presence::of(Presence::live_cameras(device))) {
    const int cameras = cameras_at_server(client, device);
    if (cameras == 0) return;
    user = fmt::format("the service at {} has {}", client.server, counted(cameras, "camera"));
  }
  throw Error(ErrorCode::failed_precondition,
              fmt::format("{} on {}, which measuring would overload: stop it, or measure another device",
                          user, device.name));
}

std::vector<AccessUnit> load_sample(const MeasureFlags& flags, bool from_camera) {
  ProgressBar progress(from_camera ? "Recording" : "Encoding");
  const auto show = [&](double done) {
    if (stop_requested()) throw Interrupted();
    progress.update(done);
  };
  if (from_camera) {
    const Source source = source_of({.uri = flags.input,
                                     .user = flags.user,
                                     .password_file = flags.password_file,
                                     .ca = flags.ca,
                                     .fingerprint = flags.fingerprint,
                                     .transport = flags.transport});
    return record_sample(source, Seconds(flags.sample_seconds), show);
  }
  ClipPreparation preparation{.on_progress = show};
  if (!flags.profile.empty()) preparation.profile = parse_profile(flags.profile);
  return prepare_clip(source_path(flags.input), preparation);
}

// Running out of time is what the search looks for. Running out of memory would end the process.
int safe_cameras(const Machine& machine, const CameraCost& cost) {
  ResourceLimits limits = machine.limits.with_headroom(0.2);
  for (const Resource resource : all_resources) {
    if (resource != Resource::host_memory && resource != Resource::descriptors) limits.total[resource] = HUGE_VAL;
  }
  return ResourcePool(limits).room_for(cost).cameras;
}

// Returns false if it was interrupted.
bool run_search(Device& device, const std::vector<AccessUnit>& clip, RampOptions options, RampSearch& search,
                v1::Measurement& measurement) {
  while (const auto cameras = search.next()) {
    std::optional<ProgressBar> progress;
    std::string shown;
    options.on_progress = [&](std::string_view phase, double done) {
      if (stop_requested()) throw Interrupted();
      if (shown != phase) progress.emplace(fmt::format("{}, {}", counted(*cameras, "camera"), shown = phase));
      progress->update(done);
    };
    try {
      const RampStep step = run_step(device, clip, *cameras, options);
      progress.reset();
      remark(step_text(*measurement.add_steps() = to_message(step)));
      search.record(step.outcome);
    } catch (const Interrupted&) {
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
    measurement.add_notes(fmt::format(
        "No more than {} were tried, for --max-cameras or the host's memory and descriptors.", count(most)));
  } else if (measurement.is_lower_bound()) {
    measurement.add_notes(
        "With more cameras the simulator ran late, so the host was full or busy with other work.");
  }
  if (simulator_cores > 0) {
    measurement.add_notes(fmt::format(
        "The simulator took {} cores of the host, which real cameras would not.", rounded(simulator_cores)));
  }
  if (measurement.window_seconds() < 20)
    measurement.add_notes("The window was shorter than the 20 s that define real time.");
}

}  // namespace

void measure_capacity(const MeasureFlags& flags, const Client& client, const DeviceOpener& open_device) {
  const bool from_camera = source_kind(flags.input) != SourceKind::file;
  check_flags(flags, client, from_camera);
  const v1::Analysis analysis = flags.settings.empty() ? v1::Analysis() : read_settings(flags.settings);
  RampOptions options{to_settings(analysis), DecoderChoice::automatic,
                      std::chrono::seconds(flags.window_seconds), Seconds(flags.latency_budget_seconds)};
  if (flags.decoder != "auto")
    options.decoder = flags.decoder == "hardware" ? DecoderChoice::hardware : DecoderChoice::software;

  const auto device = open_local_device(flags.machine, open_device);
  device->check(options.analysis);
  RoutedDecoder::check(*device, options.decoder);
  require_idle(device->info(), client);
  survive_broken_pipes();
  const auto clip = load_sample(flags, from_camera);
  Machine machine = local_machine(*device, flags.machine);
  const Presence presence(Presence::live_cameras(device->info()));
  stop_on_signal();

  Workload workload{profile_of(clip), options.analysis, options.decoder};
  workload.stream.reference_frames = reference_frames(workload.stream.codec, clip.front().bytes);
  machine.costs.simulated = true;
  const CameraCost cost = machine.costs.require_costs(workload);
  const Room estimate = ResourcePool(machine.limits.with_headroom(0)).room_for(cost);
  v1::Measurement measurement;
  measurement.set_source(printable(from_camera ? redact_uri(split_credentials({flags.input}).uri)
                                               : fs::path(source_path(flags.input)).filename().string()));
  measurement.set_profile(to_string(workload.stream));
  *measurement.mutable_analysis() = to_message(options.analysis);
  measurement.set_window_seconds(flags.window_seconds);
  measurement.set_latency_budget_seconds(flags.latency_budget_seconds);
  measurement.set_estimated_cameras(estimate.cameras);
  measurement.set_estimated_bottleneck(std::string(to_string(estimate.bottleneck)));
  remark(fmt::format("Measuring {}, from the estimate of {}.", measurement.profile(),
                     counted(estimate.cameras, "camera")));

  const int most = std::clamp(safe_cameras(machine, cost), 1, flags.max_cameras);
  RampSearch search(estimate.cameras, most, flags.precision);
  const bool finished = run_search(*device, clip, options, search, measurement);
  if (measurement.steps().empty()) throw Interrupted();
  measurement.set_cameras(search.real_time());
  measurement.set_is_lower_bound(!finished || !search.behind());
  add_notes(measurement, finished, most);

  const double cores = machine.limits.total[Resource::host_cpu];
  if (const auto others = disturbance(measurement, cores)) {
    measurement.add_notes(fmt::format(
        "Other processes took {:.1f} of {:g} cores, so an idle host would sustain more.", *others, cores));
  } else if (finished) {
    machine.costs.scale = scale_from(estimate, search);
  }
  v1::MachineReport report = to_report(machine);
  *report.mutable_measurement() = measurement;
  show(client, report, measurement_text(report));
  OutputFile(flags.report).write(to_json(report, JsonLayout::indented));
  OutputFile(flags.html).write(html_report(report));
  remark(fmt::format("Saved {} and {}.", flags.report, flags.html));
  if (!finished) throw Interrupted();
  if (measurement.is_lower_bound() && measurement.cameras() == 0) {
    throw Error(ErrorCode::unavailable, "no step was valid: the simulator ran late even with one camera");
  }
}

}  // namespace ocelli::cli
