#include "pipeline/calibration/capacity_estimator.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "pipeline/calibration/samples.h"
#include "vision/error.h"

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

bool has_hardware_decoding(const Calibration& calibration) {
  return costs_of(calibration.hardware, Codec::h264).has_value();
}

// Returns why decoders are not shared, or nothing if they are.
std::string start_sharing(Device& device, const CapacityOptions& options) {
  if (!options.share_decoders) return "it is turned off";
  try {
    device.decoders().share_from(std::max(options.sharing_watermark, 1),
                                 calibration_sample(Codec::h264, small_sample));
    return {};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    spdlog::warn("streams will not share decoders: {}", error.what());
    return error.what();
  }
}

double gpu_bytes_used(const Device& device) {
  const DeviceMemory memory = device.memory();
  return static_cast<double>(memory.total_bytes - std::min(memory.total_bytes, memory.available_bytes));
}

}  // namespace

CapacityEstimator::CapacityEstimator(Device& device, const CapacityOptions& options)
    : device_(device),
      options_(checked(options)),
      run_(load_or_calibrate(device, options.cache_folder)),
      calibrated_{device.info().name, run_.calibration, device.info().decoder_caps},
      not_sharing_(has_hardware_decoding(run_.calibration) ? start_sharing(device, options) : ""),
      shared_(options.host ? options.host : std::make_shared<SharedHost>()),
      window_(device.analyzer().limits().frames),
      capacity_{.headroom = headroom_for(options.headroom, run_.calibration.gpu, {}),
                .watermark = device.decoders().use().watermark},
      sessions_(device,
                options.decoder_sessions > 0 ? SessionLimit{options.decoder_sessions, true}
                                             : run_.calibration.session_limit,
                [this](int limit) {
                  CalibrationRun run = run_;
                  run.calibration.session_limit = {limit, true};
                  keep_calibration(run, device_.info(), options_.cache_folder);
                }) {
  Amounts& idle = capacity_.correction.fixed;
  idle[Resource::host_memory] = held_bytes();
  const HostUsage host = host_usage();
  idle[Resource::descriptors] = host.descriptors;
  idle[Resource::gpu_memory] = gpu_bytes_used(device);
  shared_->set_idle(idle);

  Amounts& limit = capacity_.limit;
  limit[Resource::host_cpu] = host_.cores;
  if (run_.calibration.gpu) {
    limit[Resource::gpu_time] = 1;
    limit[Resource::gpu_memory] = static_cast<double>(device.memory().total_bytes);
    limit[Resource::link] = run_.calibration.link.bytes_per_second;
  }
  if (device.info().decode_engines > 0) limit[Resource::decoder_throughput] = 1;
  update_limits(host, sessions_.update());
}

CapacityEstimator::~CapacityEstimator() {
  shared_->withdraw(this);
}

void CapacityEstimator::observe(const EngineStatus& engine, std::span<const RunningCamera> cameras) {
  std::call_once(first_observation_, [this] { search_for_decoder_limit(); });
  simulated_ = Presence::of(Presence::simulator);
  const int watermark = device_.decoders().use().watermark;  // a low limit lowers it
  const HostLoad own{engine.streaming, predict_load(uncorrected(), cameras, watermark > 0),
                     sessions_.searching()};
  const std::optional<double> decoder_load = device_.decoders().load();
  sessions_.set_load(
      std::max(own.predicted.committed[Resource::decoder_throughput], decoder_load.value_or(0)));
  shared_->post(this, own);
  const HostLoad others = shared_->others(this);
  UsageSample sample{std::chrono::steady_clock::now(), host_usage(), gpu_bytes_used(device_), engine,
                     own.predicted.streaming,          decoder_load};
  sample.predicted += others.predicted.streaming;
  sample.engine.streaming += others.streaming_cameras;
  const Amounts idle = shared_->idle();
  const SessionLimit sessions = sessions_.update();

  const std::lock_guard lock(mutex_);
  if (cameras.empty()) presence_.reset();
  if (!cameras.empty() && !presence_) presence_.emplace(Presence::live_cameras(device_.info()));
  capacity_.watermark = watermark;
  update_limits(sample.host, sessions);
  // A search takes CPU and memory that no camera does.
  if (own.probing || others.probing) window_ = UsageWindow(device_.analyzer().limits().frames);
  auto usage = window_.add(sample, cameras);
  if (!usage) return;
  usage->seen.idle = idle;
  // A simulator's use grows with the cameras, so it counts as theirs, and not as a neighbour's.
  usage->seen.measured[Resource::host_cpu] +=
      own.predicted.simulator_cores + others.predicted.simulator_cores;
  correct(*usage);
}

void CapacityEstimator::update_limits(const HostUsage& host, SessionLimit sessions) {
  const auto memory = static_cast<double>(host_.memory_bytes);
  capacity_.limit[Resource::host_memory] =
      host.available_bytes > 0 ? std::min(memory, host.resident_bytes + host.available_bytes) : memory;
  capacity_.limit[Resource::descriptors] = host.descriptor_limit;
  capacity_.limit[Resource::decoder_sessions] = sessions.sessions;
  capacity_.sessions_at_least = !sessions.exact;
}

void CapacityEstimator::correct(WindowUsage usage) {
  if (usage.idle_cores) {
    capacity_.limit[Resource::host_cpu] = cores_within_reach(usage.seen, host_.cores, *usage.idle_cores);
  }
  usage.seen.limit = capacity_.limit;
  capacity_.correction = correction_from(usage.seen);
  capacity_.headroom = headroom_for(options_.headroom, run_.calibration.gpu, capacity_.correction);
}

CapacityReport CapacityEstimator::report(std::span<const RunningCamera> cameras,
                                         const Workload& wanted) const {
  validate(wanted.analysis);
  device_.analyzer().check(wanted.analysis);
  const CostModel model = uncorrected();
  const DeviceCapacity now = capacity();
  Amounts committed = predict_load(model, cameras, now.watermark > 0).committed;
  committed += shared_->others(this).predicted.committed;
  CapacityReport report = now.report(committed, model.require_costs(wanted));
  add_notes(report.notes, now, model, cameras, wanted.stream);
  return report;
}

void CapacityEstimator::add_notes(std::vector<std::string>& notes, const DeviceCapacity& now,
                                  const CostModel& model, std::span<const RunningCamera> cameras,
                                  const StreamInfo& wanted) const {
  if (const auto unknown =
          std::ranges::count_if(cameras, [](const auto& camera) { return !camera.status.stream; })) {
    notes.push_back(fmt::format("Cameras that have not streamed yet are not counted: {} of {}.", unknown,
                                cameras.size()));
  }
  if (const double cores = now.limit[Resource::host_cpu]; cores < 0.9 * host_.cores) {
    notes.push_back(fmt::format("Other processes leave {:.1f} of {:g} cores.", cores, host_.cores));
  }
  if (now.correction.fixed[Resource::decoder_throughput] > 0 ||
      now.correction.scale[Resource::decoder_throughput] > 1) {
    notes.emplace_back(
        "The decoders are busier than calibration predicts, because of another process, a slower clock or "
        "costlier streams.");
  }
  if (const double cores = model.simulator_cores(wanted); cores > 0) {
    notes.push_back(fmt::format(
        "A simulator runs on this host, so each camera counts the {:.2g} cores that it takes to send.",
        cores));
  }
  if (!not_sharing_.empty() && wanted.codec == Codec::h264) {
    notes.push_back(fmt::format("Streams do not share decoders: {}.", not_sharing_));
  }
  if (calibrated_codecs.at(cost_index(wanted.codec)) != wanted.codec) {
    notes.emplace_back("This codec is costed as H.264.");
  }
  if (!model.calibration.gpu && device_.info().threads < host_.cores) {
    notes.push_back(fmt::format("Analysis is limited to {} of {:g} cores, which the figures leave out.",
                                device_.info().threads, host_.cores));
  }
}

DeviceCapacity CapacityEstimator::capacity() const {
  const std::lock_guard lock(mutex_);
  return capacity_;
}

CostModel CapacityEstimator::uncorrected() const {
  CostModel model = calibrated_;
  model.simulated = simulated_;
  return model;
}

// Its scale and its fixed use come from one observation, as each makes up for the other.
Machine CapacityEstimator::machine() const {
  const DeviceCapacity now = capacity();
  Machine machine{device_.info(), uncorrected(), now.limits()};
  machine.costs.scale = now.correction.scale;
  return machine;
}

void CapacityEstimator::find_decoder_limit() {
  search_for_decoder_limit();
  sessions_.wait();
  const SessionLimit sessions = sessions_.update();
  const HostUsage host = host_usage();
  const std::lock_guard lock(mutex_);
  update_limits(host, sessions);
}

// Another process's cameras would be refused decoders meanwhile, and those they hold would be missed.
void CapacityEstimator::search_for_decoder_limit() {
  if (has_hardware_decoding(run_.calibration) && !Presence::of(Presence::live_cameras(device_.info()))) {
    sessions_.search(options_.session_probe);
  }
}

}  // namespace ocelli
