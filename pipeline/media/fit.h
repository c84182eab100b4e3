#pragma once

#include "vision/bit_plane.h"
#include "vision/frame.h"

namespace ocelli {

// Both shrink, keeping the shape, until the longer side is at most `max_side`; 0 keeps the size.
Image fitted(FrameView frame, int max_side);
// A gray image of 0 and 255, in which thin lines survive.
Image fitted(const BitPlane& plane, int max_side);

}  // namespace ocelli
