#include "pipeline/schedule/camera.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/decode/reference_frames.h"

namespace ocelli {
namespace {

constexpr std::size_t max_waiting_snapshots = 64;

Instant now() {
  return std::chrono::steady_clock::now();
}

constexpr std::array picture_kinds{&PictureRequest::source, &PictureRequest::analysed, &PictureRequest::mask,
                                   &PictureRequest::edges, &PictureRequest::thumbnail};

PictureRequest joined(PictureRequest a, const PictureRequest& b) {
  for (const auto kind : picture_kinds) a.*kind = a.*kind || b.*kind;
  return a;
}

bool covers(const PictureRequest& has, const PictureRequest& wanted) {
  return std::ranges::all_of(picture_kinds, [&](auto kind) { return has.*kind || !(wanted.*kind); });
}

}  // namespace

Camera::Camera(const CameraSpec& spec, const EngineOptions& options, WorkerPool& reporter,
               EngineListener& listener)
    : id_(spec.id),
      latency_budget_(options.latency_budget),
      reporter_(reporter),
      listener_(listener),
      motion_(spec.id),
      settings_(std::make_shared<AnalysisSettings>(spec.analysis)),
      status_{.id = spec.id, .since = std::chrono::system_clock::now()},
      window_(options.window, options.latency_budget) {}

void Camera::set_settings(const AnalysisSettings& settings) {
  const std::lock_guard lock(mutex_);
  settings_ = std::make_shared<AnalysisSettings>(settings);
}

void Camera::set_state(CameraState state, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  status_.reason = reason;
  if (closed_ || state == status_.state) return;
  const Event changed{.type = EventType::camera_state_changed,
                      .camera = id_,
                      .time = std::chrono::system_clock::now(),
                      .frame = latest_.number,
                      .offset = latest_.offset,
                      .state = state,
                      .previous_state = status_.state,
                      .reason = reason};
  status_.state = state;
  status_.since = changed.time;
  end_connection(fmt::format("the camera stopped streaming: {}", reason.empty() ? to_string(state) : reason));
  reporter_.post([self = shared_from_this(), changed] { self->announce(changed); });
}

void Camera::set_route(DecodeRoute route, const std::string& reason, bool shared) {
  const std::lock_guard lock(mutex_);
  status_.route = route;
  status_.route_reason = reason;
  status_.shared_decoder = shared;
}

void Camera::close(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  end_connection(reason);
}

void Camera::end_connection(const std::string& reason) {
  ++connection_;
  window_.restart();
  status_.motion = false;
  for (Snapshot& waiting : snapshots_) {
    waiting.promise.set_exception(std::make_exception_ptr(Error(ErrorCode::failed_precondition, reason)));
  }
  snapshots_.clear();
  reporter_.post([self = shared_from_this(), reason] { self->announce(self->motion_.interrupt(reason)); });
}

CameraState Camera::state() const {
  const std::lock_guard lock(mutex_);
  return status_.state;
}

std::uint64_t Camera::connection() const {
  const std::lock_guard lock(mutex_);
  return connection_;
}

void Camera::received(const AccessUnit& unit) {
  const std::lock_guard lock(mutex_);
  ++status_.frames.received;
  status_.frames.received_bytes += unit.bytes.size();
  window_.received(now(), unit.bytes.size());
  if (!unit.keyframe) return;
  const WindowSummary recent = window_.summary(now());
  const StreamStatus known = status_.stream.value_or(StreamStatus{.fps = unit.format->declared_fps});
  status_.stream = {.codec = unit.format->codec,
                    .size = unit.format->size,
                    .fps = recent.fps > 0 ? recent.fps : known.fps,
                    .bits_per_second = recent.fps > 0 ? recent.bits_per_second : known.bits_per_second,
                    .reference_frames = reference_frames(unit.format->codec, unit.bytes)};
}

void Camera::lost_unit(DropReason reason) {
  const std::lock_guard lock(mutex_);
  const double source_fps = status_.stream ? status_.stream->fps : 0;
  owed_drops_ += settings_->fps > 0 && source_fps > settings_->fps ? settings_->fps / source_fps : 1;
  if (owed_drops_ < 1) {
    ++status_.frames.skipped;
    return;
  }
  owed_drops_ -= 1;
  count_drop(reason);
}

void Camera::skipped() {
  const std::lock_guard lock(mutex_);
  ++status_.frames.skipped;
}

void Camera::dropped(DropReason reason) {
  const std::lock_guard lock(mutex_);
  count_drop(reason);
}

void Camera::count_drop(DropReason reason) {
  ++status_.frames.dropped.at(static_cast<std::size_t>(reason));
  window_.dropped(now());
}

std::optional<FrameTicket> Camera::admit(MediaTime stream_time, Instant arrival, std::uint64_t connection,
                                         bool stale) {
  const std::lock_guard lock(mutex_);
  if (connection == connection_) {
    if (connection != latest_.connection) {
      selector_.resume_after(std::chrono::duration_cast<MediaTime>(arrival - latest_.arrival));
    }
    const auto choice = selector_.next(stream_time, stale ? 0 : settings_->fps);
    latest_ = {choice.number, choice.offset, arrival, connection, settings_};
    for (const Snapshot& waiting : snapshots_) latest_.pictures = joined(latest_.pictures, waiting.pictures);
    if (choice.wanted && !stale) return latest_;
  }
  ++status_.frames.skipped;
  return std::nullopt;
}

void Camera::report(AnalysedFrame frame) {
  const FrameTicket& ticket = frame.ticket;
  const auto latency = now() - ticket.arrival;
  FrameReport report{.frame = ticket.number,
                     .offset = ticket.offset,
                     .time = std::chrono::system_clock::now() - latency,
                     .latency = latency,
                     .shape = frame.shape,
                     .result = std::move(frame.result)};
  std::optional<Event> event;
  {
    const std::lock_guard lock(mutex_);
    ++status_.frames.analysed;
    if (ticket.connection != connection_) return;
    window_.analysed(now(), latency, ticket.arrival.time_since_epoch() - ticket.offset);
    event = motion_.observe(report, ticket.settings->motion, frame.first_of_model);
    status_.motion = report.motion = motion_.open();
    serve_snapshots(report, ticket.pictures);
  }
  announce(event);
  listener_.on_frame(id_, report);
}

void Camera::announce(const std::optional<Event>& event) {
  if (event) listener_.on_event(*event);
}

std::future<FrameReport> Camera::snapshot(PictureRequest pictures) {
  const std::lock_guard lock(mutex_);
  if (closed_ || status_.state != CameraState::streaming) {
    throw Error(ErrorCode::failed_precondition,
                fmt::format("camera {} is not streaming: it is {}{}{}", id_, to_string(status_.state),
                            status_.reason.empty() ? "" : ", ", status_.reason));
  }
  if (snapshots_.size() == max_waiting_snapshots) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("{} snapshots of camera {} are waiting already", max_waiting_snapshots, id_));
  }
  return snapshots_.emplace_back(Snapshot{.pictures = pictures}).promise.get_future();
}

void Camera::serve_snapshots(const FrameReport& report, const PictureRequest& has) {
  for (auto waiting = snapshots_.begin(); waiting != snapshots_.end();) {
    if (!covers(has, waiting->pictures)) {
      ++waiting;
      continue;
    }
    waiting->promise.set_value(report);
    waiting = snapshots_.erase(waiting);
  }
}

CameraStatus Camera::status() const {
  const std::lock_guard lock(mutex_);
  CameraStatus status = status_;
  if (status.stream)
    status.stream->analysis_size = ModelShape::of(status.stream->size, *settings_).analysis();
  status.real_time = status.state == CameraState::streaming
                         ? judge_camera(window_.summary(now()), latency_budget_)
                         : RealTimeStatus{.reason = "not streaming"};
  return status;
}

std::optional<WindowSummary> Camera::window() const {
  const std::lock_guard lock(mutex_);
  if (status_.state != CameraState::streaming) return std::nullopt;
  return window_.summary(now());
}

}  // namespace ocelli
