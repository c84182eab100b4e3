#include "pipeline/calibration/capacity.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "pipeline/calibration/calibration.h"
#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/decoder_limit.h"
#include "pipeline/calibration/presence.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/calibration/usage_window.h"
#include "pipeline/resources/machine.h"
#include "vision/host.h"

namespace ocelli {
namespace {

void require_range(const char* name, double value, double high) {
  if (std::isnan(value) || value < 0 || value > high) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} must be from 0 to {}, not {}", name, high, value));
  }
}

const CapacityOptions& checked(const CapacityOptions& options) {
  require_range("headroom", options.headroom, max_headroom);
  require_range("decoder_sessions", options.decoder_sessions, 1e6);
  require_range("session_probe", options.session_probe.count(), 600);
  require_range("sharing_watermark", options.sharing_watermark, 1e6);
  return options;
}

void keep(const CapacityOptions& options, const Device& device, const CalibrationRun& run) {
  if (options.cache_folder.empty() || !run.complete) return;
  try {
    CalibrationCache(options.cache_folder, device.info()).store(run.calibration);
  } catch (const Error& error) {
    spdlog::warn("the next start will measure again: {}", error.what());
  }
}

CalibrationRun calibration_for(Device& device, const CapacityOptions& options) {
  if (!options.cache_folder.empty()) {
    if (const auto cached = CalibrationCache(options.cache_folder, device.info()).load()) return {*cached};
  }
  const CalibrationRun run = calibrate(device);
  keep(options, device, run);
  return run;
}

// Returns why decoders are not shared, or nothing if they are.
std::string start_sharing(Device& device, const CapacityOptions& options) {
  if (!options.share_decoders) return "it is turned off";
  try {
    device.share_decoders(std::max(options.sharing_watermark, 1),
                          calibration_sample(Codec::h264, small_sample));
    return {};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    spdlog::warn("streams will not share decoders: {}", error.what());
    return error.what();
  }
}

bool streaming(const RunningCamera& camera) {
  return delivers_frames(camera.status.state) && camera.status.route != DecodeRoute::none;
}

// A camera that has never streamed is unknown.
std::optional<Workload> workload_of(const RunningCamera& camera) {
  const auto& stream = camera.status.stream;
  if (!stream || stream->size.pixels() <= 0) return std::nullopt;
  const StreamProfile profile{stream->size, stream->fps, stream->codec, std::llround(stream->bits_per_second),
                              stream->reference_frames};
  return Workload{profile, camera.analysis, camera.decoder, camera.history};
}

}  // namespace

class CapacityEstimator::Impl {
 public:
  // What one call works from.
  struct View {
    Pricing pricing;
    CapacityModel model;

    // One without a decoder will find sessions plentiful, or else share.
    Amounts demand_of(const RunningCamera& camera) const {
      const auto workload = workload_of(camera);
      if (!workload) return {};
      const DecodeRoute route = camera.status.route;
      return pricing.demand(*workload, route,
                            route == DecodeRoute::none ? model.watermark > 0 : camera.status.shared_decoder);
    }

    // A camera that is offline keeps its share.
    Amounts committed(std::span<const RunningCamera> cameras) const {
      Amounts sum;
      for (const auto& camera : cameras) {
        if (camera.status.state != CameraState::parked) sum += demand_of(camera);
      }
      return sum;
    }
  };

  Impl(Device& device, const CapacityOptions& options)
      : device_(device),
        options_(checked(options)),
        run_(calibration_for(device, options)),
        hardware_(costs_of(run_.calibration.hardware, Codec::h264).has_value()),
        not_sharing_(hardware_ ? start_sharing(device, options) : ""),
        shared_(options.host ? options.host : std::make_shared<SharedHost>()),
        window_(device.limits().frames),
        view_{{device.info().name, run_.calibration, Presence::of(Presence::simulator)},
              {.headroom = headroom_for(options.headroom, run_.calibration.gpu, {}),
               .watermark = device.decoder_use().watermark}},
        sessions_(device,
                  options.decoder_sessions > 0 ? SessionLimit{options.decoder_sessions, true}
                                               : run_.calibration.session_limit,
                  [this](int limit) {
                    CalibrationRun run = run_;
                    run.calibration.session_limit = {limit, true};
                    keep(options_, device_, run);
                  }) {
    CapacityModel& model = view_.model;
    Amounts& idle = model.correction.fixed;
    idle[Resource::host_memory] = held_bytes();
    const HostUsage host = host_usage();
    idle[Resource::descriptors] = host.descriptors;
    idle[Resource::gpu_memory] = gpu_bytes_used();
    shared_->set_idle(idle);
    model.limit[Resource::host_cpu] = host_.cores;
    if (run_.calibration.gpu) {
      model.limit[Resource::gpu_time] = 1;
      model.limit[Resource::gpu_memory] = static_cast<double>(device.memory().total_bytes);
      model.limit[Resource::link] = run_.calibration.link.bytes_per_second;
    }
    if (device.info().decode_engines > 0) model.limit[Resource::decoder_throughput] = 1;
    update_limits(host, sessions_.update());
  }

  ~Impl() { shared_->withdraw(this); }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  View view() const {
    const std::lock_guard lock(mutex_);
    return view_;
  }

  void observe(const EngineStatus& engine, std::span<const RunningCamera> cameras) {
    std::call_once(first_observation_, [this] { search(); });
    View now = view();
    now.pricing.simulated = Presence::of(Presence::simulator);
    HostLoad load{
        .streaming = engine.streaming, .committed = now.committed(cameras), .probing = sessions_.searching()};
    const std::optional<double> decoder_load = device_.decoder_load();
    sessions_.set_load(std::max(load.committed[Resource::decoder_throughput], decoder_load.value_or(0)));
    for (const auto& camera : cameras) {
      const auto workload = workload_of(camera);
      if (!streaming(camera) || !workload) continue;
      load.predicted += now.demand_of(camera);
      load.simulator_cores += now.pricing.simulator_cores(workload->stream);
    }
    shared_->post(this, load);
    const HostLoad others = shared_->others(this);
    UsageSample sample{std::chrono::steady_clock::now(),
                       host_usage(),
                       gpu_bytes_used(),
                       engine,
                       load.predicted,
                       decoder_load};
    sample.predicted += others.predicted;
    sample.engine.streaming += others.streaming;
    const Amounts idle = shared_->idle();
    const SessionLimit sessions = sessions_.update();
    const int watermark = device_.decoder_use().watermark;  // a low limit lowers it

    const std::lock_guard lock(mutex_);
    if (cameras.empty()) presence_.reset();
    if (!cameras.empty() && !presence_) presence_.emplace(Presence::live_cameras(device_.info()));
    view_.pricing.simulated = now.pricing.simulated;
    view_.model.watermark = watermark;
    update_limits(sample.host, sessions);
    // A search takes CPU and memory that no camera does.
    if (load.probing || others.probing) window_ = UsageWindow(device_.limits().frames);
    auto usage = window_.add(sample, cameras);
    if (!usage) return;
    usage->seen.idle = idle;
    correct(*usage, load.simulator_cores + others.simulator_cores);
  }

  CapacityReport report(std::span<const RunningCamera> cameras, const Workload& wanted) const {
    const View now = view();
    Amounts committed = now.committed(cameras);
    committed += shared_->others(this).committed;
    CapacityReport report = now.model.report(committed, claim_of(now.pricing, wanted));
    add_notes(report.notes, cameras, wanted, now);
    return report;
  }

  Claim claim_of(const Pricing& pricing, Workload wanted) const {
    validate(wanted.analysis);
    device_.check(wanted.analysis);
    try {
      // Throws for a size that the hardware cannot take.
      if (pricing.prefers_hardware(wanted)) device_.open_decoder({wanted.stream.codec, wanted.stream.size});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported || wanted.decoder == DecoderChoice::hardware) throw;
      wanted.decoder = DecoderChoice::software;
    }
    return pricing.claim(wanted);
  }

  Machine machine() const {
    const View now = view();
    return {device_.info(), now.pricing, now.model.allowance(), now.model.correction.scale};
  }

  void find_decoder_limit() {
    search();
    sessions_.wait();
    const SessionLimit sessions = sessions_.update();
    const HostUsage host = host_usage();
    const std::lock_guard lock(mutex_);
    update_limits(host, sessions);
  }

 private:
  // Another process's cameras would be refused decoders meanwhile, and those they hold would be missed.
  void search() {
    if (hardware_ && !Presence::of(Presence::live_cameras(device_.info())))
      sessions_.search(options_.session_probe);
  }

  double gpu_bytes_used() const {
    const DeviceMemory memory = device_.memory();
    return static_cast<double>(memory.total_bytes - std::min(memory.total_bytes, memory.available_bytes));
  }

  void update_limits(const HostUsage& host, SessionLimit sessions) {
    CapacityModel& model = view_.model;
    const auto memory = static_cast<double>(host_.memory_bytes);
    model.limit[Resource::host_memory] =
        host.available_bytes > 0 ? std::min(memory, host.resident_bytes + host.available_bytes) : memory;
    model.limit[Resource::descriptors] = host.descriptor_limit;
    model.limit[Resource::decoder_sessions] = sessions.sessions;
    model.sessions_at_least = !sessions.exact;
  }

  void correct(WindowUsage usage, double simulator_cores) {
    CapacityModel& model = view_.model;
    // A simulator's use grows with the cameras, so it counts as theirs, and not as a neighbour's.
    usage.seen.measured[Resource::host_cpu] += simulator_cores;
    if (usage.idle_cores) {
      model.limit[Resource::host_cpu] = cores_within_reach(usage.seen, host_.cores, *usage.idle_cores);
    }
    usage.seen.limit = model.limit;
    model.correction = correction_from(usage.seen);
    model.headroom = headroom_for(options_.headroom, run_.calibration.gpu, model.correction);
  }

  void add_notes(std::vector<std::string>& notes, std::span<const RunningCamera> cameras,
                 const Workload& wanted, const View& now) const {
    const DeviceInfo& info = device_.info();
    if (const auto unknown =
            std::ranges::count_if(cameras, [](const auto& camera) { return !camera.status.stream; })) {
      notes.push_back(fmt::format("Cameras that have not streamed yet are not counted: {} of {}.", unknown,
                                  cameras.size()));
    }
    if (const double cores = now.model.limit[Resource::host_cpu]; cores < 0.9 * host_.cores) {
      notes.push_back(fmt::format("Other processes leave {:.1f} of {:g} cores.", cores, host_.cores));
    }
    if (const Correction& correction = now.model.correction;
        correction.fixed[Resource::decoder_throughput] > 0 ||
        correction.scale[Resource::decoder_throughput] > 1) {
      notes.emplace_back(
          "The decoders are busier than calibration predicts, because of another process, a slower clock or "
          "costlier streams.");
    }
    if (const double cores = now.pricing.simulator_cores(wanted.stream); cores > 0) {
      notes.push_back(fmt::format(
          "A simulator runs on this host, so each camera counts the {:.2g} cores that it takes to send.",
          cores));
    }
    if (!not_sharing_.empty() && wanted.stream.codec == Codec::h264) {
      notes.push_back(fmt::format("Streams do not share decoders: {}.", not_sharing_));
    }
    if (wanted.stream.codec == Codec::other) notes.emplace_back("This codec is costed as H.264.");
    if (!run_.calibration.gpu && info.threads < host_.cores) {
      notes.push_back(fmt::format("Analysis is limited to {} of {:g} cores, which the figures leave out.",
                                  info.threads, host_.cores));
    }
  }

  Device& device_;
  const CapacityOptions options_;
  const CalibrationRun run_;
  const bool hardware_;            // it decodes H.264
  const std::string not_sharing_;  // the reason
  const HostLimits host_ = host_limits();
  const std::shared_ptr<SharedHost> shared_;
  std::once_flag first_observation_;

  mutable std::mutex mutex_;  // guards these three; nothing is locked under it
  UsageWindow window_;
  View view_;
  std::optional<Presence> presence_;

  DecoderLimit sessions_;  // last, as its thread uses the rest
};

CapacityEstimator::CapacityEstimator(Device& device, const CapacityOptions& options)
    : impl_(std::make_unique<Impl>(device, options)) {}

CapacityEstimator::~CapacityEstimator() = default;

void CapacityEstimator::observe(const EngineStatus& engine, std::span<const RunningCamera> cameras) {
  impl_->observe(engine, cameras);
}

CapacityReport CapacityEstimator::report(std::span<const RunningCamera> cameras,
                                         const Workload& wanted) const {
  return impl_->report(cameras, wanted);
}

Allowance CapacityEstimator::allowance() const {
  return impl_->view().model.allowance();
}

Claim CapacityEstimator::claim(const Workload& wanted) const {
  const auto now = impl_->view();
  return scaled(impl_->claim_of(now.pricing, wanted), now.model.correction.scale);
}

Amounts CapacityEstimator::demand(const Workload& workload, DecodeRoute route, bool shared) const {
  const auto now = impl_->view();
  return now.pricing.demand(workload, route, shared) * now.model.correction.scale;
}

Amounts CapacityEstimator::demand(const RunningCamera& camera) const {
  const auto now = impl_->view();
  return now.demand_of(camera) * now.model.correction.scale;
}

Machine CapacityEstimator::machine() const {
  return impl_->machine();
}

void CapacityEstimator::find_decoder_limit() {
  impl_->find_decoder_limit();
}

}  // namespace ocelli
