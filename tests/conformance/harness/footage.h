#pragma once

#include <vector>

#include "tests/conformance/harness/script.h"

namespace ocelli::testing {

inline constexpr int footage_frames = 795;

// The first frames of OpenCV's vtest.avi, 768x576, from $OCELLI_VTEST or else Debian's opencv-doc.
std::vector<Frame> footage(int frames, PixelFormat format = PixelFormat::gray);

// The luma at another size.
Frame resized(const Frame& frame, Size size);

}  // namespace ocelli::testing
