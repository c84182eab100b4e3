#include "pipeline/capacity/capacity.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "pipeline/capacity/calibration.h"
#include "pipeline/capacity/calibration_cache.h"
#include "pipeline/capacity/demand.h"
#include "pipeline/capacity/model.h"
#include "pipeline/capacity/usage_window.h"
#include "vision/host.h"

namespace ocelli {
namespace {

void require_range(const char* name, double value, double high) {
  if (std::isnan(value) || value < 0 || value > high) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} must be from 0 to {}, not {}", name, high, value));
  }
}

Calibration calibration_for(Device& device, const CapacityOptions& options) {
  require_range("headroom", options.headroom, 0.9);
  require_range("decoder_sessions", options.decoder_sessions, 1e6);
  require_range("session_probe", options.session_probe.count(), 600);
  const Seconds probe =
      options.decoder_sessions > 0 ? Seconds{} : std::min(options.session_probe, Seconds(3));
  if (options.cache_folder.empty()) return calibrate(device, probe).calibration;

  const CalibrationCache cache(options.cache_folder, device.info(), probe);
  if (const auto cached = cache.load()) return *cached;
  const CalibrationRun run = calibrate(device, probe);
  try {
    if (run.complete) cache.store(run.calibration);
  } catch (const Error& error) {
    spdlog::warn("the next start will calibrate again: {}", error.what());
  }
  return run.calibration;
}

bool streaming(const RunningCamera& camera) {
  return camera.status.state == CameraState::streaming && camera.status.route != DecodeRoute::none;
}

// A stream that the hardware cannot take also ends in software, and only the reason tells the two apart.
bool refused_a_decoder(const RunningCamera& camera) {
  return camera.status.route_reason.find("no more decoders") != std::string::npos ||
         camera.status.reason.find("no more decoders") != std::string::npos;
}

}  // namespace

class CapacityEstimator::Impl {
 public:
  Impl(Device& device, const CapacityOptions& options)
      : device_(device),
        calibration_(calibration_for(device, options)),
        window_(device.limits().frames),
        sessions_(options.decoder_sessions > 0 ? SessionLimit{options.decoder_sessions, true}
                                               : calibration_.session_limit),
        model_{.headroom = options.headroom} {
    idle_[Resource::host_memory] = held_bytes();
    const HostUsage host = host_usage();
    idle_[Resource::descriptors] = host.descriptors;
    idle_[Resource::gpu_memory] = gpu_bytes_used();
    model_.correction.fixed = idle_;
    model_.limit[Resource::host_cpu] = host_.cores;
    if (calibration_.gpu) {
      model_.limit[Resource::gpu_time] = 1;
      model_.limit[Resource::gpu_memory] = static_cast<double>(device.memory().total_bytes);
      model_.limit[Resource::link] = calibration_.link.bytes_per_second;
    }
    if (device.info().decode_engines > 0) model_.limit[Resource::decoder_throughput] = 1;
    update_limits(host);
  }

  void observe(const EngineStatus& engine, std::span<const RunningCamera> cameras) {
    UsageSample sample{std::chrono::steady_clock::now(), host_usage(), gpu_bytes_used(), engine};
    for (const auto& camera : cameras) {
      if (streaming(camera)) sample.predicted += demand_of(camera);
    }

    const std::lock_guard lock(mutex_);
    learn_sessions(static_cast<int>(sample.predicted[Resource::decoder_sessions]), cameras);
    update_limits(sample.host);
    auto usage = window_.add(sample, cameras);
    if (!usage) return;
    if (usage->idle_cores) {
      model_.limit[Resource::host_cpu] = cores_within_reach(usage->seen, host_.cores, *usage->idle_cores);
    }
    usage->seen.idle = idle_;
    usage->seen.limit = model_.limit;
    model_.correction = correction_from(usage->seen);
  }

  CapacityReport report(std::span<const RunningCamera> cameras, const Workload& wanted) const {
    const Claim claim = claim_of(wanted);
    Amounts committed;
    for (const auto& camera : cameras) committed += demand_of(camera);
    const CapacityModel model = [&] {
      const std::lock_guard lock(mutex_);
      return model_;
    }();
    CapacityReport report = model.report(committed, claim);
    add_notes(report.notes, cameras, wanted, model.limit[Resource::host_cpu]);
    return report;
  }

  Allowance allowance() const {
    const std::lock_guard lock(mutex_);
    Allowance allowance{model_.limit, model_.correction.fixed, model_.headroom};
    for (double& limit : allowance.limit.values) {
      if (limit <= 0) limit = HUGE_VAL;
    }
    if (model_.sessions_at_least) allowance.limit[Resource::decoder_sessions] = HUGE_VAL;
    return allowance;
  }

  Amounts corrected(const Amounts& demand) const {
    const std::lock_guard lock(mutex_);
    return demand * model_.correction.scale;
  }

  double gpu_bytes_used() const {
    const DeviceMemory memory = device_.memory();
    return static_cast<double>(memory.total_bytes - std::min(memory.total_bytes, memory.available_bytes));
  }

  // A refused camera stays in software after others have left, and by then says nothing of the limit.
  void learn_sessions(int open, std::span<const RunningCamera> cameras) {
    const auto refused = std::ranges::count_if(cameras, refused_a_decoder);
    const bool at_limit = refused > refused_ || (refused > 0 && open >= sessions_.sessions);
    sessions_ = learn_session_limit(sessions_, open, at_limit);
    refused_ = refused;
  }

  void update_limits(const HostUsage& host) {
    const auto memory = static_cast<double>(host_.memory_bytes);
    model_.limit[Resource::host_memory] =
        host.available_bytes > 0 ? std::min(memory, host.resident_bytes + host.available_bytes) : memory;
    model_.limit[Resource::descriptors] = host.descriptor_limit;
    model_.limit[Resource::decoder_sessions] = sessions_.sessions;
    model_.sessions_at_least = !sessions_.exact;
  }

  Amounts demand_of(const Workload& workload, DecodeRoute route) const {
    const std::size_t model_bytes =
        device_.model_bytes(ModelShape::of(workload.stream.size, workload.analysis));
    return ocelli::demand_of(calibration_, workload, route, model_bytes);
  }

  bool prefers_hardware(const Workload& workload) const {
    const Codec codec = workload.stream.codec;
    return workload.decoder != DecoderChoice::software && codec != Codec::other &&
           costs_of(calibration_.hardware, codec).has_value();
  }

  // A camera that has streamed keeps its share while it is offline. One that never has is unknown.
  Amounts demand_of(const RunningCamera& camera) const {
    const auto& stream = camera.status.stream;
    if (!stream || stream->size.pixels() <= 0) return {};
    const StreamProfile profile{stream->size, stream->fps, stream->codec,
                                std::llround(stream->bits_per_second)};
    const Workload workload{profile, camera.analysis, camera.decoder};
    if (camera.status.route != DecodeRoute::none) return demand_of(workload, camera.status.route);
    return demand_of(workload, prefers_hardware(workload) ? DecodeRoute::hardware : DecodeRoute::software);
  }

  Claim claim_of(const Workload& wanted) const {
    validate(wanted.analysis);
    device_.check(wanted.analysis);
    const StreamProfile& stream = wanted.stream;
    std::optional<Amounts> software;
    if (wanted.decoder != DecoderChoice::hardware && costs_of(calibration_.software, stream.codec)) {
      software = demand_of(wanted, DecodeRoute::software);
    }
    if (prefers_hardware(wanted)) {
      try {
        device_.open_decoder({stream.codec, stream.size});  // throws for a size that the hardware cannot take
        return {demand_of(wanted, DecodeRoute::hardware), software};
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unsupported || !software) throw;
      }
    }
    if (software) return {*software};
    throw Error(ErrorCode::unsupported,
                fmt::format("{} has no {} decoder for {}", device_.info().name,
                            wanted.decoder == DecoderChoice::hardware ? "hardware" : "software",
                            to_string(stream.codec)));
  }

  void add_notes(std::vector<std::string>& notes, std::span<const RunningCamera> cameras,
                 const Workload& wanted, double cores) const {
    const DeviceInfo& info = device_.info();
    if (const auto unknown =
            std::ranges::count_if(cameras, [](const auto& camera) { return !camera.status.stream; })) {
      notes.push_back(fmt::format("Cameras that have not streamed yet are not counted: {} of {}.", unknown,
                                  cameras.size()));
    }
    if (cores < 0.9 * host_.cores) {
      notes.push_back(fmt::format("Other processes leave {:.1f} of {:g} cores.", cores, host_.cores));
    }
    if (wanted.stream.codec == Codec::other) notes.emplace_back("This codec is costed as H.264.");
    if (!calibration_.gpu && info.threads < host_.cores) {
      notes.push_back(fmt::format("Analysis is limited to {} of {:g} cores, which the figures leave out.",
                                  info.threads, host_.cores));
    }
  }

 private:
  Device& device_;
  const Calibration calibration_;
  const HostLimits host_ = host_limits();
  Amounts idle_;

  mutable std::mutex mutex_;  // guards what follows; nothing is locked under it
  UsageWindow window_;
  SessionLimit sessions_;
  std::ptrdiff_t refused_ = 0;  // cameras, at the latest observation
  CapacityModel model_;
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
  return impl_->allowance();
}

Claim CapacityEstimator::claim(const Workload& wanted) const {
  Claim claim = impl_->claim_of(wanted);
  claim.demand = impl_->corrected(claim.demand);
  if (claim.spill) claim.spill = impl_->corrected(*claim.spill);
  return claim;
}

Amounts CapacityEstimator::demand(const Workload& workload, DecodeRoute route, bool /*shared*/) const {
  if (route == DecodeRoute::none) {
    route = impl_->prefers_hardware(workload) ? DecodeRoute::hardware : DecodeRoute::software;
  }
  return impl_->corrected(impl_->demand_of(workload, route));
}

Amounts CapacityEstimator::demand(const RunningCamera& camera) const {
  return impl_->corrected(impl_->demand_of(camera));
}

}  // namespace ocelli
