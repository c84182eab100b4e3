#pragma once

#include <string_view>

namespace ocelli {

enum class CameraState { connecting, streaming, stalled, auth_failed, offline };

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
    case CameraState::offline:
      break;
  }
  return "offline";
}

}  // namespace ocelli
