#pragma once

#include <array>
#include <string_view>

namespace ocelli {

// A `parked` camera waits for room: it is not captured, and holds no decoder and no model. Nor does a
// `paused` one. A `frozen` one streams, but the same picture again and again.
enum class CameraState { connecting, streaming, stalled, auth_failed, offline, parked, frozen, paused };

constexpr bool delivers_frames(CameraState state) {
  return state == CameraState::streaming || state == CameraState::frozen;
}

constexpr std::string_view to_string(CameraState state) {
  constexpr std::array names{"connecting", "streaming", "stalled", "auth_failed",
                             "offline",    "parked",    "frozen",  "paused"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace ocelli
