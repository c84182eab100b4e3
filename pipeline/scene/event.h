#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/capture/camera_state.h"
#include "vision/geometry.h"
#include "vision/time.h"

namespace ocelli {

enum class EventType { motion_started, motion_ended, camera_state_changed };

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
  Size source_size;
  Seconds duration{};  // from the first frame with motion to the latest

  CameraState state = CameraState::connecting;
  CameraState previous_state = CameraState::connecting;

  std::string reason;  // why the state changed, or why the motion ended

  bool operator==(const Event&) const = default;
};

}  // namespace ocelli
