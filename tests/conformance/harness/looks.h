#pragma once

#include <vector>

#include "tests/conformance/harness/script.h"

namespace ocelli::testing {

// A copy in the device's host ring.
FrameSlot in_ring(Device& device, const Image& frame);

std::vector<Detection> look_at(Device& device, const Image& frame, Box region,
                               const BitPlane* hidden = nullptr);

// The planes of blue, green and red that OpenCV makes of an NV12 frame with even sides.
std::vector<float> bgr_planes(const Image& frame);

// A dark NV12 frame of this size.
Image backdrop(Size size);
struct Yuv {
  std::uint8_t y, u, v;
};
inline constexpr Yuv white{235, 128, 128};
inline constexpr Yuv red{81, 90, 240};
inline constexpr Yuv green{145, 54, 34};
void paint(Image& frame, Box box, Yuv colour);

// The furthest that a side of one is from the same side of the other.
int distance(Box a, Box b);

}  // namespace ocelli::testing
