#include "service/node/node.h"

#include <spdlog/spdlog.h>

#include <condition_variable>

#include "service/messages/convert.h"
#include "service/messages/text.h"
#include "service/node/duplicates.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto picture_patience = 15s;
constexpr auto observe_interval = 1s;

}  // namespace

Node::Node(Device& device, CameraStore& store, EventLog& log, const NodeOptions& options)
    : device_(device),
      log_(log),
      on_failure_(options.on_failure),
      histograms_(device.info().id),
      estimator_(device, options.capacity),
      engine_(std::make_unique<Engine>(device, static_cast<EngineListener&>(*this), options.engine)),
      registry_(store, *engine_, options.media_root) {
  registry_.start(options.listed);
  observer_ = std::jthread([this](const std::stop_token& stop) { observe_until(stop); });
}

Node::~Node() {
  stop();
}

void Node::stop() {
  if (stopping_.exchange(true)) return;
  observer_ = {};
  const std::unique_lock lock(engine_mutex_);
  engine_.reset();
  log_.flush();
}

std::shared_lock<std::shared_mutex> Node::while_running() {
  // Checked before locking too, so that a stream of new calls cannot keep stop() waiting.
  std::shared_lock lock(engine_mutex_, std::defer_lock);
  if (!stopping_) lock.lock();
  if (stopping_) throw Error(ErrorCode::unavailable, "the service is stopping");
  return lock;
}

v1::Camera Node::camera(const std::string& id) {
  const auto running = while_running();
  return registry_.get(id);
}

CameraPage Node::cameras(const std::string& after_id, int limit) {
  const auto running = while_running();
  return registry_.list(after_id, limit);
}

v1::Camera Node::create(const v1::Camera& camera, Change change) {
  const auto running = while_running();
  return registry_.create(camera, change);
}

v1::Camera Node::update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                        Change change) {
  const auto running = while_running();
  return registry_.update(id, etag, edit, change);
}

void Node::remove(const std::string& id, const std::string& etag, Change change) {
  const auto running = while_running();
  registry_.remove(id, etag, change);
}

FrameReport Node::snapshot(const std::string& id, PictureRequest pictures) {
  auto running = while_running();
  registry_.require_running(id);
  auto future = engine_->snapshot(id, pictures);
  running.unlock();
  if (future.wait_for(picture_patience) != std::future_status::ready) {
    throw Error(ErrorCode::unavailable,
                fmt::format("no frame of camera {} was analysed within {} s", id, picture_patience.count()));
  }
  return future.get();
}

v1::FindDuplicateCamerasResponse Node::duplicates(double min_correlation) {
  auto running = while_running();
  auto thumbnails = request_thumbnails(*engine_);
  running.unlock();
  return find_duplicates(std::move(thumbnails), device_, min_correlation, picture_patience);
}

std::vector<v1::Device> Node::devices() {
  const auto running = while_running();
  return {to_message(device_.info(), device_.memory(), engine_->status())};
}

v1::Capacity Node::capacity(const std::string& device_id, const Workload& wanted) {
  const auto running = while_running();
  if (device_id != device_.info().id)
    throw Error(ErrorCode::not_found, "there is no device " + quote(device_id));
  auto capacity = to_message(estimator_.report(registry_.running(), wanted));
  capacity.set_profile(to_string(wanted.stream));
  return capacity;
}

void Node::on_event(const Event& event) {
  log_.append(event);
  if (event.type != EventType::camera_state_changed) return;
  const bool well = event.state == CameraState::streaming || event.state == CameraState::connecting;
  spdlog::log(well ? spdlog::level::info : spdlog::level::warn, "camera {} is {}{}{}", event.camera,
              to_string(event.state), event.reason.empty() ? "" : ": ", printable(event.reason));
}

void Node::on_frame(const std::string& camera, const FrameReport& report) {
  histograms_.observe_latency(report.latency);
  feed_.publish(camera, report);
}

void Node::on_batch(int frames, const BatchTimings& timings) {
  histograms_.observe_batch(frames, timings);
}

void Node::on_failure(const Error& error) {
  if (on_failure_) on_failure_(error);
}

void Node::observe_until(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  auto verdict = Verdict::unknown;
  while (!stop.stop_requested()) {
    try {
      const auto status = engine_->status();
      if (status.real_time.verdict == Verdict::behind && verdict != Verdict::behind) {
        spdlog::warn("not real time: {}", status.real_time.reason);
      } else if (status.real_time.verdict == Verdict::real_time && verdict == Verdict::behind) {
        spdlog::info("real time again");
      }
      verdict = status.real_time.verdict;
      estimator_.observe(status, registry_.running());
    } catch (const std::exception& error) {
      spdlog::debug("capacity was not corrected: {}", error.what());
    }
    never.wait_for(lock, stop, observe_interval, [] { return false; });
  }
}

}  // namespace ocelli
