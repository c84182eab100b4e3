#include "pipeline/engine/camera.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pipeline/media/reference_frames.h"
#include "pipeline/scene/privacy.h"

namespace ocelli {
namespace {

constexpr std::size_t max_waiting_snapshots = 64;

// Of the whole analysis, roughly, against that with the adaptive model.
double relative_work(BackgroundModel model) {
  if (model == BackgroundModel::adaptive) return 1;
  return model == BackgroundModel::robust ? 3 : 2.6;
}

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
      settings_(std::make_shared<AnalysisSettings>(spec.analysis)),
      timetable_(spec.schedule),
      scene_(spec.id),
      status_{.id = spec.id, .since = std::chrono::system_clock::now()},
      window_(options.window, options.latency_budget),
      credit_(static_cast<double>(std::hash<std::string>{}(spec.id) % 64) / 64) {
  history_.set_length(spec.history);
  scene_.view().remember_in(spec.view);
}

void Camera::configure(const CameraSpec& spec) {
  const Timetable timetable(spec.schedule);
  const std::lock_guard lock(mutex_);
  settings_ = std::make_shared<AnalysisSettings>(spec.analysis);
  timetable_ = timetable;
  history_.set_length(spec.history);
  scene_.view().remember_in(spec.view);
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
                      .previous_state = freezing_ ? CameraState::frozen : status_.state,
                      .reason = reason};
  status_.state = state;
  status_.since = changed.time;
  end_connection(fmt::format("the camera stopped streaming: {}", reason.empty() ? to_string(state) : reason));
  reporter_.post([self = shared_from_this(), changed] { self->announce({changed}); });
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
  keyframe_time_.reset();
  history_.mark_break();
  status_.motion = false;
  freezing_.reset();
  surveys_ = {};
  for (Snapshot& waiting : snapshots_) {
    waiting.promise.set_exception(std::make_exception_ptr(Error(ErrorCode::failed_precondition, reason)));
  }
  snapshots_.clear();
  reporter_.post(
      [self = shared_from_this(), reason, for_good = closed_] { self->interrupt_scene(reason, for_good); });
}

void Camera::interrupt_scene(const std::string& reason, bool for_good) {
  std::unique_lock lock(mutex_);
  const auto events = for_good ? scene_.close(reason) : scene_.interrupt(reason);
  lock.unlock();
  announce(events);
}

void Camera::set_grant(const Grant& grant) {
  const std::lock_guard lock(mutex_);
  grant_ = grant;
}

std::uint64_t Camera::received(const AccessUnit& unit) {
  const std::lock_guard lock(mutex_);
  ++status_.frames.received;
  status_.frames.received_bytes += unit.bytes.size();
  window_.received(now(), unit.bytes.size());
  history_.add(unit);
  surveys_.received(unit.time, unit.keyframe);
  if (unit.keyframe) {
    status_.stream = describe(unit);
    if (keyframe_time_ && unit.time > *keyframe_time_) keyframe_interval_ = unit.time - *keyframe_time_;
    keyframe_time_ = unit.time;
  }
  return connection_;
}

StreamStatus Camera::stream_of(const AccessUnit& keyframe) const {
  const std::lock_guard lock(mutex_);
  StreamStatus stream = describe(keyframe);
  stream.analysis_size = ModelShape::of(stream.size, *settings_).analysis();
  return stream;
}

StreamStatus Camera::describe(const AccessUnit& keyframe) const {
  const StreamFormat& format = *keyframe.format;
  ReceivedRates rates = window_.rates(now());
  if (rates.fps == 0) {
    const auto& known = status_.stream;
    const bool same = known && known->codec == format.codec && known->size == format.size;
    rates = same ? ReceivedRates{known->fps, known->bits_per_second} : ReceivedRates{format.declared_fps};
  }
  return {.codec = format.codec,
          .size = format.size,
          .fps = rates.fps,
          .bits_per_second = rates.bits_per_second,
          .reference_frames = reference_frames(format.codec, keyframe.bytes)};
}

double Camera::wanted_fps() const {
  const double source_fps = status_.stream ? status_.stream->fps : 0;
  return settings_->fps > 0 ? std::min(settings_->fps, source_fps) : source_fps;
}

// Which picture a unit would have made is not known, so the settings' share of units counts as wanted.
bool Camera::unit_was_wanted() {
  owed_units_ += status_.stream && wanted_fps() > 0 ? wanted_fps() / status_.stream->fps : 1;
  if (owed_units_ < 1) {
    ++status_.frames.skipped;
    return false;
  }
  owed_units_ -= 1;
  return true;
}

void Camera::lost_unit(DropReason reason) {
  const std::lock_guard lock(mutex_);
  if (unit_was_wanted()) count_drop(reason);
}

void Camera::shed_unit() {
  const std::lock_guard lock(mutex_);
  if (unit_was_wanted()) count_shed();
}

void Camera::count_shed() {
  ++status_.frames.shed;
  shed_since_ticket_ = true;
  window_.shed(now());
}

void Camera::skipped() {
  const std::lock_guard lock(mutex_);
  ++status_.frames.skipped;
}

void Camera::dropped(DropReason reason) {
  const std::lock_guard lock(mutex_);
  count_drop(reason);
  // Analysing less frees no memory, so such a frame is no sign of overload.
  if (reason == DropReason::device_memory) {
    --load_.offered;
  } else {
    ++load_.dropped;
  }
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
    if (choice.wanted && !stale) return issue_ticket(stream_time);
  }
  ++status_.frames.skipped;
  return std::nullopt;
}

std::optional<FrameTicket> Camera::issue_ticket(MediaTime stream_time) {
  credit_ += grant_.share;
  if (credit_ < 1) {
    count_shed();
    return std::nullopt;
  }
  credit_ -= 1;
  ++load_.offered;
  latest_.decoded = now();
  latest_.after_shed = std::exchange(shed_since_ticket_, false);
  latest_.survey = surveys_.next(stream_time, latest_.offset);
  latest_.background = scene_.view().background();
  return latest_;
}

void Camera::report(AnalysedFrame frame) {
  const FrameTicket& ticket = frame.ticket;
  const Instant finished = now();
  const auto latency = finished - ticket.arrival;
  FrameReport report{.frame = ticket.number,
                     .offset = ticket.offset,
                     .time = std::chrono::system_clock::now() - latency,
                     .latency = latency,
                     .shape = frame.shape,
                     .result = std::move(frame.result),
                     .settings = ticket.settings};
  blank_privacy(report.result, *report.settings);
  std::vector<Event> events;
  {
    const std::lock_guard lock(mutex_);
    ++status_.frames.analysed;
    ++load_.served;
    if (finished - ticket.decoded <= prompt_share_of_budget * latency_budget_) ++load_.prompt;
    if (ticket.connection != connection_) return;
    window_.analysed(now(), latency, ticket.arrival.time_since_epoch() - ticket.offset);
    events = scene_.observe(report, {.first_of_model = frame.first_of_model,
                                     .after_shed = ticket.after_shed,
                                     .armed = timetable_.armed_at(report.time),
                                     .survey = ticket.survey});
    for (const Event& event : events) {
      if (event.type != EventType::camera_state_changed) continue;
      freezing_ = event.state == CameraState::frozen ? std::optional(event) : std::nullopt;
      status_.since = event.time;
    }
    status_.motion = report.motion;
    serve_snapshots(report, ticket.pictures);
  }
  announce(events);
  listener_.on_frame(id_, report);
}

void Camera::announce(const std::vector<Event>& events) {
  for (const Event& event : events) listener_.on_event(event);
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
  // A frame that was on its way when a privacy area was drawn still shows it.
  if (snapshots_.empty() || report.settings->privacy != settings_->privacy) return;
  for (auto waiting = snapshots_.begin(); waiting != snapshots_.end();) {
    if (!covers(has, waiting->pictures)) {
      ++waiting;
      continue;
    }
    waiting->promise.set_value(report);
    waiting = snapshots_.erase(waiting);
  }
}

std::vector<AccessUnit> Camera::history() const {
  const std::lock_guard lock(mutex_);
  return history_.units();
}

CameraStatus Camera::status() const {
  const std::lock_guard lock(mutex_);
  CameraStatus status = status_;
  status.scene = scene_.status(*settings_);
  status.scene.armed = timetable_.armed_at(std::chrono::system_clock::now());
  if (status.stream)
    status.stream->analysis_size = ModelShape::of(status.stream->size, *settings_).analysis();
  if (status.state != CameraState::streaming) {
    status.real_time.reason = "not streaming";
    return status;
  }
  status.real_time = judge_camera(window_.summary(now()), latency_budget_);
  if (freezing_) {
    status.state = CameraState::frozen;
    status.reason = freezing_->reason;
  }
  status.shed = shed_status();
  if (status.shed.level != ShedLevel::none) {
    status.real_time.verdict = Verdict::behind;
    status.real_time.reason = status.shed.reason;
  }
  return status;
}

ShedStatus Camera::shed_status() const {
  if (!grant_.cause) return {};
  const std::string_view cause = to_string(*grant_.cause);
  if (!grant_.keyframes_only) {
    const double fps = wanted_fps() * grant_.share;
    return {ShedLevel::reduced_rate, fps,
            fmt::format("{} is exhausted: {:.1f} of {:.1f} frames a second are analysed", cause, fps,
                        wanted_fps())};
  }
  const double keyframe_fps = 1 / std::max(keyframe_interval_.count(), 1 / least_fps);
  return {ShedLevel::keyframes_only, std::min(keyframe_fps, wanted_fps()),
          fmt::format("{} is exhausted: only keyframes are decoded", cause)};
}

Camera::Standing Camera::standing() const {
  const std::lock_guard lock(mutex_);
  if (status_.state != CameraState::streaming) return {status_.state};
  return {status_.state, grant_.cause, window_.summary(now())};
}

std::optional<CameraLoad> Camera::take_load() {
  const std::lock_guard lock(mutex_);
  const StageLoad analysis = std::exchange(load_, {});
  if (status_.state != CameraState::streaming || status_.route == DecodeRoute::none || !status_.stream) {
    return std::nullopt;
  }
  const Size size = status_.stream->size;
  const auto analysis_pixels = static_cast<double>(ModelShape::of(size, *settings_).analysis().pixels());
  const double measured_fps = window_.rates(now()).fps;
  return CameraLoad{.id = id_,
                    .route = status_.route,
                    .fps = measured_fps > 0 ? measured_fps : status_.stream->fps,
                    .wanted_fps = settings_->fps,
                    .source_pixels = static_cast<double>(size.pixels()),
                    .analysis_work = analysis_pixels * relative_work(settings_->background.model),
                    .analysis = analysis};
}

}  // namespace ocelli
