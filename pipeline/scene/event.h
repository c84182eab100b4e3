#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/capture/camera_state.h"
#include "pipeline/scene/findings.h"
#include "vision/geometry.h"
#include "vision/time.h"

namespace ocelli {

// In the order of Event.Type in event.proto.
enum class EventType {
  motion_started,
  motion_ended,
  camera_state_changed,
  zone_entered,
  zone_left,
  line_crossed,
  scene_changed,
  tamper_started,
  tamper_ended,
  zone_occupied,
  zone_cleared
};

// Something that happened at a camera. The event log gives it its id.
struct Event {
  EventType type = EventType::motion_started;
  std::string camera;
  UtcTime time;
  // The frame at which it was established, counted from 1 among the camera's decoded pictures, and its media
  // offset.
  std::int64_t frame = 0;
  MediaTime offset{};

  // Motion. Boxes are in source pixels: what moves at the start, and one box around all that moved at the
  // end.
  std::vector<Box> boxes;
  std::vector<Track> tracks;  // those in view at the start, and the surest of each class at the end
  Size source_size;
  Seconds duration{};  // of the motion, the visit to a zone or the tampering, so far

  CameraState state = CameraState::connecting;
  CameraState previous_state = CameraState::connecting;

  std::string reason;  // why the state or the scene changed, or why something ended

  std::string place;  // the id of the zone or line
  Track track;
  Direction direction = Direction::both;  // of a crossing
  Crossings crossings;                    // of that line, this one included
  TamperKind tampering = TamperKind::covered;

  // The evidence that is to be kept of it.
  bool awaits_picture = false;
  bool awaits_clip = false;

  bool operator==(const Event&) const = default;
};

}  // namespace ocelli
