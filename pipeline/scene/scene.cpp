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
  if (circumstances.first_of_model) {
    forget_objects("the background is being learned afresh", events);
    motion_.restart(frame.offset);
  }
  now_.time = frame.time;
  now_.frame = frame.frame;
  now_.offset = frame.offset;
  now_.source_size = frame.shape.source;
  view_.observe(frame, circumstances.block_stats, circumstances.first_of_model, now_, events);
  if (view_.movement() == view::PanDetector::State::moving) {
    frame.result.blobs.clear();
    forget_objects("the view is moving", events);
  } else if (!circumstances.first_of_model) {
    observe_objects(frame, circumstances, events);
  }
  frame.motion = motion_.open();
  return events;
}

void Scene::observe_objects(FrameReport& frame, const Circumstances& circumstances,
                            std::vector<Event>& events) {
  const AnalysisSettings& settings = *frame.settings;
  const auto tracks = tracker_.observe(frame, view_.appearances(), settings.tracking);
  // The rules wait for the doubt to end. They then take up each track where they left it.
  const bool held = view_.movement() == view::PanDetector::State::doubtful;
  add(circumstances.armed
          ? motion_.observe(frame, settings.motion, circumstances.after_shed, held || !tracker_.sees_object())
          : motion_.interrupt(std::string(disarmed_reason)),
      events);
  if (!held) {
    zones_.observe(now_, tracks, settings.zones, circumstances.armed, events);
    lines_.observe(now_, tracks, settings.lines, circumstances.armed, events);
  }
  frame.tracks.reserve(tracks.size());
  for (const Followed& followed : tracks) {
    if (followed.shown) frame.tracks.push_back(followed.track);
    if (followed.way && !held) view_.note_travel(*followed.way, frame.shape.source);
  }
}

void Scene::answer(LookAnswer /*answer*/) {}

void Scene::forget_objects(const std::string& reason, std::vector<Event>& events) {
  zones_.interrupt(now_, reason, events);
  lines_.interrupt();
  tracker_.clear();
  add(motion_.interrupt(reason), events);
}

std::vector<Event> Scene::interrupt(const std::string& reason) {
  std::vector<Event> events;
  forget_objects(reason, events);
  view_.interrupt();
  return events;
}

std::vector<Event> Scene::close(const std::string& reason) {
  std::vector<Event> events = interrupt(reason);
  view_.end_tampering(now_, reason, events);
  return events;
}

SceneStatus Scene::status(const AnalysisSettings& settings) const {
  SceneStatus status{.tampering = view_.tampering()};
  for (const ZoneSettings& zone : settings.zones) status.occupancy[zone.id] = zones_.occupancy(zone.id);
  for (const LineSettings& line : settings.lines) status.crossings[line.id] = lines_.crossings(line.id);
  return status;
}

}  // namespace ocelli
