#pragma once

#include <string_view>

namespace ocelli {

// A `parked` camera waits for room: it is not captured, and holds no decoder and no model.
enum class CameraState { connecting, streaming, stalled, auth_failed, offline, parked };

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
    case CameraState::offline:
      break;
  }
  return "offline";
}

}  // namespace ocelli
