#pragma once

#include "vision/settings.h"

namespace ocelli {

// In a frame that is looked at, on average, while something moves. A few near objects take one, and many
// distant ones in a wide picture two.
inline constexpr double busy_looks_per_frame = 2;

// What a camera asks of the detector while something moves in its view. An empty scene asks for nothing.
constexpr double busy_looks_per_second(const DetectionSettings& settings) {
  return settings.enabled ? busy_looks_per_frame * settings.fps : 0;
}

}  // namespace ocelli
