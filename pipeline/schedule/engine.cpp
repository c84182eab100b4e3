#include "pipeline/schedule/engine.h"

#include <fmt/core.h>

#include <map>
#include <semaphore>
#include <utility>

#include "pipeline/schedule/feed.h"
#include "vision/host.h"

namespace ocelli {
namespace {

// A thread waits while its picture is in an engine, and again while it is copied out. This many keep one
// busy.
constexpr int threads_per_decode_engine = 4;
// About a second of batches. Past it the scheduler waits for the listener, and cameras drop frames.
constexpr int max_unreported_batches = 256;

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
        hardware_("decode-hardware", threads_per_decode_engine * device.info().decode_engines),
        software_("decode-software",
                  options.software_decode_threads > 0 ? options.software_decode_threads : host_threads()),
        captures_(options.capture) {}

  ~Impl() {
    for (auto& [id, running] : cameras_) stop(running, "the service stopped");
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  void check(const CameraSpec& spec) const {
    source_kind(spec.source.uri);
    validate(spec.analysis);
    RoutedDecoder::check(device_, spec.decoder);
    device_.check(spec.analysis);
  }

  void add(const CameraSpec& spec, const std::optional<std::string>& parked_because) {
    check(spec);
    const std::lock_guard lock(mutex_);
    if (cameras_.contains(spec.id)) {
      throw Error(ErrorCode::already_exists, fmt::format("camera {} exists already", spec.id));
    }
    Running& running =
        cameras_[spec.id] = {spec, std::make_shared<Camera>(spec, options_, reporter_, listener_)};
    if (parked_because) return running.camera->set_state(CameraState::parked, *parked_because);
    connect(running);
  }

  void update(const CameraSpec& spec) {
    check(spec);
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, spec.id);
    const CameraSpec before = std::exchange(running.spec, spec);
    running.camera->set_settings(spec.analysis);
    if (!running.feed || (spec.source == before.source && spec.decoder == before.decoder)) return;
    disconnect(running);
    running.camera->set_state(CameraState::connecting, "its source or decoder was changed");
    connect(running);
  }

  void remove(const std::string& id, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    stop(find(cameras_, id), reason);
    cameras_.erase(id);
  }

  void park(const std::string& id, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, id);
    disconnect(running);
    running.camera->set_state(CameraState::parked, reason);
  }

  void resume(const std::string& id) {
    const std::lock_guard lock(mutex_);
    Running& running = find(cameras_, id);
    if (running.feed) return;
    running.camera->set_state(CameraState::connecting, "");
    connect(running);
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
    for (const auto& each : cameras()) {
      ++status.cameras;
      if (each->state() == CameraState::parked) ++status.parked;
      const auto window = each->window();
      if (!window) continue;
      windows.push_back(*window);
      ++status.streaming;
      if (judge_camera(*window, options_.latency_budget).verdict == Verdict::real_time)
        ++status.real_time_cameras;
    }
    status.real_time = judge_device(windows, options_.latency_budget);
    return status;
  }

 private:
  struct Running {
    CameraSpec spec;
    std::shared_ptr<Camera> camera;
    std::shared_ptr<Feed> feed;  // null while parked
    std::unique_ptr<Capture> capture;
  };

  template <typename Cameras>
  static auto find(Cameras& all, const std::string& id) -> decltype(all.at(id)) {
    const auto found = all.find(id);
    if (found == all.end()) throw Error(ErrorCode::not_found, fmt::format("there is no camera {}", id));
    return found->second;
  }

  void connect(Running& running) {
    running.feed = std::make_shared<Feed>(context_, running.camera, running.spec.decoder);
    running.capture = captures_.open(running.spec.source, *running.feed);
  }

  static void disconnect(Running& running) {
    if (!running.feed) return;
    running.capture = nullptr;
    std::exchange(running.feed, nullptr)->close();
    running.camera->set_route(DecodeRoute::none, "", false);
  }

  static void stop(Running& running, const std::string& reason) {
    disconnect(running);
    running.camera->close(reason);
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
    reporter_.post([this, batch = std::move(finished)]() mutable {
      batch.deliver();
      listener_.on_batch(static_cast<int>(batch.frames.size()), batch.timings);
      report_room_.release();
    });
  }

  void fail(const Error& error) {
    std::call_once(failed_, [&] { reporter_.post([this, error] { listener_.on_failure(error); }); });
  }

  Device& device_;
  EngineListener& listener_;
  const EngineOptions options_;
  std::once_flag failed_;
  std::counting_semaphore<> report_room_{max_unreported_batches};
  mutable std::mutex totals_mutex_;  // taken last
  EngineStatus totals_;
  const FeedContext context_{device_,      scheduler_, opener_,
                             hardware_,    software_,  [this](const Error& error) { fail(error); },
                             options_.gate};

  // Each hands work to those above it, and so ends before them.
  WorkerPool reporter_{"report", 1};
  Scheduler scheduler_;
  WorkerPool opener_{"open-decoders", 1};
  WorkerPool hardware_;
  WorkerPool software_;
  CaptureSupervisor captures_;

  mutable std::mutex mutex_;  // taken first
  std::map<std::string, Running> cameras_;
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

}  // namespace ocelli
