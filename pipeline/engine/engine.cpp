#include "pipeline/engine/engine.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <semaphore>
#include <utility>

#include "pipeline/engine/decoding_pools.h"
#include "pipeline/engine/governor.h"
#include "vision/host.h"

namespace ocelli {
namespace {

// About a second of batches. Past it the scheduler waits for the listener, and cameras drop frames.
constexpr int max_unreported_batches = 256;
// Tracks and tampering take 20 to 50 us a frame, so one thread would limit a GPU to about as many small
// cameras as its decoders do. A large batch is shared out.
constexpr std::size_t frames_per_reporter = 24;
constexpr int max_report_helpers = 3;

void add_to(BatchTimings& total, const BatchTimings& batch) {
  for (std::size_t i = 0; i < total.stages.size(); ++i) total.stages.at(i) += batch.stages.at(i);
  total.busy += batch.busy;
  total.upload_overlap += batch.upload_overlap;
  total.upload_bytes += batch.upload_bytes;
}

}  // namespace

class Engine::Impl {
 public:
  Impl(Device& device, EngineListener& listener, const EngineOptions& options)
      : device_(device),
        listener_(listener),
        options_(options),
        scheduler_(device, options.batch_wait,
                   {.finished = [this](Scheduler::Finished batch) { report(std::move(batch)); },
                    .failed = [this](const Error& error) { fail(error); }}),
        hardware_(hardware_decoding_pool(device.info())),
        software_(software_decoding_pool(device.info(), options.software_decode_threads)),
        captures_(options.capture) {
    if (options.shedding) {
      governor_.emplace(
          device.info(),
          Governor::Probes{[this] { return feeds(); },
                           [this] { return Governor::Totals{scheduler_.idle(), totals().timings}; }});
    }
  }

  ~Impl() {
    governor_.reset();
    {
      // The gate may still be calling.
      const std::lock_guard lock(mutex_);
      for (auto& [id, running] : cameras_) stop(running, "the service stopped", Feed::Closing::with_all);
      cameras_.clear();
      context_ = nullptr;
    }
    feeds_gone_->get_future().wait();
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  void check(const CameraSpec& spec) const {
    source_kind(spec.source.uri);
    validate(spec.analysis);
    validate(spec.schedule);
    RoutedDecoder::check(device_, spec.decoder);
    device_.check(spec.analysis);
  }

  void add(const CameraSpec& spec, const std::optional<std::string>& parked_because) {
    check(spec);
    const std::lock_guard lock(mutex_);
    if (!context_) throw Error(ErrorCode::unavailable, "the service is stopping");
    if (cameras_.contains(spec.id)) {
      throw Error(ErrorCode::already_exists, fmt::format("camera {} exists already", spec.id));
    }
    Running& running =
        cameras_[spec.id] = {spec, std::make_shared<Camera>(spec, options_, reporter_, listener_)};
    running.parked = parked_because.has_value();
    if (parked_because) return running.camera->set_state(CameraState::parked, *parked_because);
    restart(running, "");
  }

  void update(const CameraSpec& spec) {
    check(spec);
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, spec.id);
    const CameraSpec before = std::exchange(running.spec, spec);
    running.camera->configure(spec);
    if (running.parked) return;
    if (spec.paused || before.paused) return restart(running, "");
    if (spec.source == before.source && spec.decoder == before.decoder)
      return running.feed->set_priority(spec.priority);
    restart(running, "its source or decoder was changed");
  }

  void remove(const std::string& id, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    stop(find(cameras_, id), reason, Feed::Closing::alone);
    cameras_.erase(id);
  }

  void park(const std::string& id, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, id);
    disconnect(running);
    running.parked = true;
    running.camera->set_state(CameraState::parked, reason);
  }

  void resume(const std::string& id) {
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, id);
    if (std::exchange(running.parked, false)) restart(running, "");
  }

  std::shared_ptr<Camera> camera(const std::string& id) const {
    const std::lock_guard lock(mutex_);
    return find(cameras_, id).camera;
  }

  std::vector<std::shared_ptr<Camera>> cameras() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Camera>> all;
    all.reserve(cameras_.size());
    for (const auto& [id, running] : cameras_) all.push_back(running.camera);
    return all;
  }

  EngineStatus status() const {
    EngineStatus status = totals();
    std::vector<WindowSummary> windows;
    PerResource<int> shed_for;
    for (const auto& each : cameras()) {
      const Camera::Standing camera = each->standing();
      ++status.cameras;
      if (camera.state == CameraState::parked) ++status.parked;
      if (camera.state != CameraState::streaming) continue;
      windows.push_back(camera.window);
      ++status.streaming;
      if (camera.shed_for) {
        ++status.shed_cameras;
        ++shed_for[*camera.shed_for];
      } else if (judge_camera(camera.window, options_.latency_budget).verdict == Verdict::real_time) {
        ++status.real_time_cameras;
      }
    }
    status.real_time = judge_device(windows, options_.latency_budget);
    if (status.shed_cameras > 0) {
      const Resource worst =
          std::ranges::max(all_resources, {}, [&](Resource each) { return shed_for[each]; });
      status.exhausted = worst;
      status.real_time.verdict = Verdict::behind;
      status.real_time.reason = fmt::format("{} is exhausted: {} of {} cameras are shed", to_string(worst),
                                            status.shed_cameras, status.streaming);
    }
    return status;
  }

 private:
  struct Running {
    CameraSpec spec;
    std::shared_ptr<Camera> camera;
    std::shared_ptr<Feed> feed;  // null while parked or paused
    std::unique_ptr<Capture> capture;
    bool parked = false;
  };

  template <typename Cameras>
  static auto find(Cameras& all, const std::string& id) -> decltype(all.at(id)) {
    const auto found = all.find(id);
    if (found == all.end()) throw Error(ErrorCode::not_found, fmt::format("there is no camera {}", id));
    return found->second;
  }

  // Ends its connection, and makes a new one unless it is paused.
  void restart(Running& running, const std::string& reason) {
    disconnect(running);
    if (running.spec.paused) return running.camera->set_state(CameraState::paused, "");
    running.camera->set_state(CameraState::connecting, reason);
    running.feed = std::make_shared<Feed>(context_, running.camera, running.spec);
    running.capture = captures_.open(running.spec.source, *running.feed);
  }

  static void disconnect(Running& running, Feed::Closing closing = Feed::Closing::alone) {
    running.capture = nullptr;
    if (running.feed) std::exchange(running.feed, nullptr)->close(closing);
  }

  static void stop(Running& running, const std::string& reason, Feed::Closing closing) {
    disconnect(running, closing);
    running.camera->close(reason);
  }

  std::vector<std::shared_ptr<Feed>> feeds() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Feed>> all;
    all.reserve(cameras_.size());
    for (const auto& [id, running] : cameras_) {
      if (running.feed) all.push_back(running.feed);
    }
    return all;
  }

  EngineStatus totals() const {
    const std::lock_guard lock(totals_mutex_);
    return totals_;
  }

  void report(Scheduler::Finished finished) {
    {
      const std::lock_guard lock(totals_mutex_);
      ++totals_.batches;
      totals_.frames += finished.frames.size();
      add_to(totals_.timings, finished.timings);
    }
    report_room_.acquire();
    reporter_.post([this, batch = std::move(finished), since = std::chrono::steady_clock::now()]() mutable {
      warn_if_kept_waiting(since);
      // A batch has one frame of a camera at most, so each camera's reports stay in order.
      report_helpers_.share(batch.frames.size(), frames_per_reporter,
                            [&](std::size_t i) { batch.deliver(i); });
      listener_.on_batch(static_cast<int>(batch.frames.size()), batch.timings);
      report_room_.release();
    });
  }

  // No resource accounts for this wait, so nothing else would say why frames are late.
  void warn_if_kept_waiting(Instant since) {
    const Instant now = std::chrono::steady_clock::now();
    const Seconds waited = now - since;
    if (waited < options_.latency_budget / 2 || now < next_warning_) return;
    next_warning_ = now + std::chrono::seconds(10);
    spdlog::warn("results of {} have waited {:.0f} ms to be tracked and reported", device_.info().id,
                 waited.count() * 1e3);
  }

  void fail(const Error& error) {
    std::call_once(failed_, [&] { reporter_.post([this, error] { listener_.on_failure(error); }); });
  }

  Device& device_;
  EngineListener& listener_;
  const EngineOptions options_;
  std::once_flag failed_;
  Instant next_warning_;  // the reporter's
  std::counting_semaphore<> report_room_{max_unreported_batches};
  mutable std::mutex totals_mutex_;  // taken last
  EngineStatus totals_;
  const std::shared_ptr<std::promise<void>> feeds_gone_ = std::make_shared<std::promise<void>>();

  // Each hands work to those above it, and so ends before them.
  WorkerPool report_helpers_{"report-helper", std::min(host_threads() - 1, max_report_helpers)};
  WorkerPool reporter_{"report", 1};
  Scheduler scheduler_;
  WorkerPool opener_{"open-decoders", 1};
  WorkerPool hardware_;
  const std::shared_ptr<WorkerPool> software_;
  CaptureSupervisor captures_;

  mutable std::mutex mutex_;  // taken first
  std::map<std::string, Running> cameras_;
  const FeedContext shared_by_feeds_{device_,
                                     options_,
                                     scheduler_,
                                     opener_,
                                     hardware_,
                                     *software_,
                                     [this](const Error& error) { fail(error); }};
  // Counts the feeds, which outlive their cameras until their decoders are closed. Null once stopping.
  std::shared_ptr<const FeedContext> context_{
      &shared_by_feeds_, [gone = feeds_gone_](const FeedContext*) { gone->set_value(); }};
  std::optional<Governor> governor_;
};

Engine::Engine(Device& device, EngineListener& listener, const EngineOptions& options)
    : impl_(std::make_unique<Impl>(device, listener, options)) {}

Engine::~Engine() = default;

void Engine::check(const CameraSpec& spec) const {
  impl_->check(spec);
}

void Engine::add(const CameraSpec& spec) {
  impl_->add(spec, std::nullopt);
}

void Engine::add_parked(const CameraSpec& spec, const std::string& reason) {
  impl_->add(spec, reason);
}

void Engine::update(const CameraSpec& spec) {
  impl_->update(spec);
}

void Engine::remove(const std::string& id, const std::string& reason) {
  impl_->remove(id, reason);
}

void Engine::park(const std::string& id, const std::string& reason) {
  impl_->park(id, reason);
}

void Engine::resume(const std::string& id) {
  impl_->resume(id);
}

CameraStatus Engine::camera(const std::string& id) const {
  return impl_->camera(id)->status();
}

std::vector<CameraStatus> Engine::cameras() const {
  std::vector<CameraStatus> statuses;
  for (const auto& each : impl_->cameras()) statuses.push_back(each->status());
  return statuses;
}

EngineStatus Engine::status() const {
  return impl_->status();
}

std::future<FrameReport> Engine::snapshot(const std::string& id, PictureRequest pictures) {
  return impl_->camera(id)->snapshot(pictures);
}

std::vector<AccessUnit> Engine::history(const std::string& id) const {
  return impl_->camera(id)->history();
}

}  // namespace ocelli
