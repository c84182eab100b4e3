#pragma once

#include <span>

#include "vision/adaptive_rule.h"
#include "vision/bit_plane.h"
#include "vision/frame.h"

namespace ocelli::reference {

// Learns one frame's luma and returns its foreground. `state` has one entry a pixel, in reading order.
BitPlane adaptive_mask(FrameView frame, const adaptive::Step& step, std::span<adaptive::Pixel> state);

}  // namespace ocelli::reference
