#pragma once

#include <string_view>

namespace ocelli {

// A `parked` camera waits for room: it is not captured, and holds no decoder and no model. Nor does a
// `paused` one. A `frozen` one streams, but the same picture again and again.
enum class CameraState { connecting, streaming, stalled, auth_failed, offline, parked, frozen, paused };

constexpr bool delivers_frames(CameraState state) {
  return state == CameraState::streaming || state == CameraState::frozen;
}

constexpr std::string_view to_string(CameraState state) {
  switch (state) {
    case CameraState::connecting:
      return "connecting";
    case CameraState::streaming:
      return "streaming";
    case CameraState::stalled:
      return "stalled";
    case CameraState::auth_failed:
      return "auth_failed";
    case CameraState::parked:
      return "parked";
    case CameraState::frozen:
      return "frozen";
    case CameraState::paused:
      return "paused";
    case CameraState::offline:
      break;
  }
  return "offline";
}

}  // namespace ocelli
