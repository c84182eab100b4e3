#include "pipeline/scene/scene.h"

#include <utility>

namespace ocelli {
namespace {

void add(std::optional<Event> event, std::vector<Event>& events) {
  if (event) events.push_back(std::move(*event));
}

}  // namespace

std::vector<Event> Scene::observe(FrameReport& frame, const Circumstances& circumstances) {
  std::vector<Event> events;
  frame.looks = {};
  if (circumstances.first_of_model) restart(frame, circumstances.detector_input.has_value(), events);
  now_.time = frame.time;
  now_.frame = frame.frame;
  now_.offset = frame.offset;
  now_.source_size = frame.shape.source;
  if (frame.settings != settings_) {
    settings_ = frame.settings;
    zones_.redraw(now_, settings_->zones, events);
    lines_.redraw(settings_->lines);
  }
  view_.observe(frame, circumstances.block_stats, circumstances.first_of_model, now_, events);
  if (view_.movement() == view::PanDetector::State::moving) {
    frame.result.blobs.clear();
    forget_objects("the view is moving", events);
  } else {
    if (!circumstances.first_of_model || circumstances.detector_input)
      observe_objects(frame, circumstances, events);
    if (circumstances.detector_input && circumstances.may_look)
      plan_looks(frame, *circumstances.detector_input);
  }
  frame.motion = motion_.open();
  frame.blind = view_.blind();
  frame.tallies.clear();
  hand_over(frame.tallies);
  frame.occupants.clear();
  zones_.add_occupants(frame.occupants);
  return events;
}

void Scene::hand_over(std::vector<Counted>& tallies) {
  lines_.hand_over(tallies);
  zones_.hand_over(tallies);
}

// What the detector follows needs no background, so someone who stands still outlasts it.
void Scene::restart(FrameReport& frame, bool has_detector, std::vector<Event>& events) {
  if (has_detector && frame.shape.source == now_.source_size) {
    tracker_.keep_detected();
    planner_.survey();
  } else {
    forget_objects("the background is being learned afresh", events);
  }
  if (has_detector) frame.result.blobs.clear();
  motion_.restart(frame.offset);
}

void Scene::observe_objects(FrameReport& frame, const Circumstances& circumstances,
                            std::vector<Event>& events) {
  const AnalysisSettings& settings = *frame.settings;
  const auto tracks = tracker_.observe(frame, view_.appearances(), circumstances.detector_input.has_value());
  // The rules wait for the doubt to end. They then take up each track where they left it.
  const bool held = view_.movement() == view::PanDetector::State::doubtful;
  motion_.note(tracks);
  add(circumstances.armed.camera
          ? motion_.observe(frame, settings.motion, circumstances.after_shed, held || !tracker_.sees_object())
          : motion_.interrupt(std::string(disarmed_reason)),
      events);
  if (!held) {
    zones_.observe(now_, tracks, circumstances.armed, events);
    lines_.observe(now_, tracks, circumstances.armed, events);
  }
  for (const Followed& followed : tracks) {
    if (followed.way && !held) view_.note_travel(*followed.way, frame.shape.source);
  }
}

void Scene::plan_looks(FrameReport& frame, Size input) {
  frame.looks = planner_.plan(tracker_.subjects(), frame.offset, frame.shape.source, input,
                              frame.settings->detection.fps);
  if (!frame.looks.regions.empty()) tracker_.ask(frame, input);
}

void Scene::answer(const LookAnswer& answer) {
  if (tracker_.answer(answer)) planner_.note(answer);
}

void Scene::forget_objects(const std::string& reason, std::vector<Event>& events) {
  zones_.interrupt(now_, reason, events);
  lines_.interrupt(now_, events);
  tracker_.clear();
  planner_.survey();
  add(motion_.interrupt(reason), events);
}

std::vector<Event> Scene::interrupt(const std::string& reason) {
  std::vector<Event> events;
  forget_objects(reason, events);
  view_.interrupt();
  return events;
}

std::vector<Event> Scene::wait(UtcTime now) {
  std::vector<Event> events;
  zones_.wait(now_, now - now_.time, events);
  for (Event& event : events) event.time = now;
  return events;
}

std::vector<Event> Scene::suspend(const std::string& reason) {
  std::vector<Event> events = interrupt(reason);
  zones_.wait(now_, Occupancy::blind_patience, events);
  return events;
}

std::vector<Event> Scene::close(const std::string& reason) {
  std::vector<Event> events = suspend(reason);
  view_.end_tampering(now_, reason, events);
  return events;
}

SceneStatus Scene::status(const AnalysisSettings& settings) const {
  SceneStatus status{.tampering = view_.tampering(), .tracks = tracker_.counts()};
  for (std::size_t i = 0; i < settings.zones.size(); ++i) {
    const Occupants inside = zones_.occupants(settings.zones, i);
    ByClass<int>& by_class = status.occupancy_by_class[settings.zones[i].id];
    int& total = status.occupancy[settings.zones[i].id];
    for (std::size_t kind = 0; kind < inside.size(); ++kind) {
      if (inside[kind] > 0) by_class[static_cast<ObjectClass>(kind)] = inside[kind];
      total += inside[kind];
    }
  }
  for (std::size_t i = 0; i < settings.lines.size(); ++i)
    status.crossings[settings.lines[i].id] = lines_.crossings(settings.lines, i);
  return status;
}

}  // namespace ocelli
