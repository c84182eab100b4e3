#include "pipeline/engine/scene_stage.h"

#include <algorithm>
#include <utility>

#include "pipeline/scene/privacy.h"

namespace ocelli {

void SceneStage::configure(const CameraSpec& spec) {
  const std::lock_guard lock(mutex_);
  arming_.schedule(spec.schedule);
  arming_.command(spec.arming);
  scene_.view().remember_in(spec.view);
}

void SceneStage::arm(const std::optional<ArmingCommand>& command) {
  const std::lock_guard lock(mutex_);
  arming_.command(command);
}

std::vector<Event> SceneStage::observe(const AnalysedFrame& frame, FrameReport& report, const Sight& sight) {
  blank_privacy(report.result, *report.settings, report.colorimetry);
  const std::lock_guard lock(mutex_);
  std::vector<Event> events = scene_.observe(report, {.first_of_model = frame.first_of_model,
                                                      .after_shed = frame.info.after_shed,
                                                      .armed = arming_.at(report.time, report.settings),
                                                      .block_stats = frame.info.block_stats,
                                                      .detector_input = sight.detector_input,
                                                      .may_look = sight.has_pixels && !awaits_answer_});
  awaits_answer_ = awaits_answer_ || !report.looks.regions.empty();
  for (const Event& event : events) {
    if (event.type == EventType::camera_state_changed) freeze_change_ = event;
  }
  motion_ = report.motion;
  background_ = scene_.view().background();
  return events;
}

std::vector<Event> SceneStage::change_state(Event change, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (freeze_change_) change.previous_state = freeze_change_->state;
  freeze_change_.reset();
  motion_ = false;
  const bool lasts = change.state == CameraState::paused || change.state == CameraState::parked;
  std::vector<Event> events = lasts ? scene_.suspend(reason) : scene_.interrupt(reason);
  waits_ = scene_.waits();
  events.push_back(std::move(change));
  return events;
}

std::vector<Event> SceneStage::close(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  return scene_.close(reason);
}

std::vector<Event> SceneStage::wait() {
  const std::lock_guard lock(mutex_);
  std::vector<Event> events = scene_.wait(UtcTime::clock::now());
  waits_ = scene_.waits();
  return events;
}

std::pair<std::vector<Counted>, UtcTime> SceneStage::take_tallies() {
  std::vector<Counted> tallies;
  const std::lock_guard lock(mutex_);
  scene_.hand_over(tallies);
  return {std::move(tallies), scene_.latest_time()};
}

void SceneStage::answer(const LookAnswer& answer) {
  const std::lock_guard lock(mutex_);
  awaits_answer_ = false;
  scene_.answer(answer);
}

std::vector<Track> SceneStage::tracks() const {
  const std::lock_guard lock(mutex_);
  return scene_.tracks();
}

TrackCounts SceneStage::take_tracks() {
  static const AnalysisSettings no_shapes;
  const std::lock_guard lock(mutex_);
  const TrackCounts now = scene_.status(no_shapes).tracks;
  const TrackCounts before = std::exchange(taken_tracks_, now);
  return {now.tracks - before.tracks, now.looked_at - before.looked_at, now.classified - before.classified};
}

void SceneStage::describe(const std::shared_ptr<const AnalysisSettings>& settings,
                          CameraStatus& status) const {
  const std::lock_guard lock(mutex_);
  status.scene = scene_.status(*settings);
  status.scene.armed = arming_.at(UtcTime::clock::now(), settings);
  if (status.state != CameraState::streaming) return;
  status.motion = motion_;
  if (!freeze_change_) return;
  status.state = freeze_change_->state;
  status.reason = freeze_change_->reason;
  status.since = std::max(status.since, freeze_change_->time);
}

}  // namespace ocelli
