#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "vision/frame.h"

namespace ocelli::cpu {

// The frame's luma, not copied. OpenCV has no read-only matrix: write only where the frame is writable.
inline cv::Mat luma_mat(FrameView frame) {
  const Size size = frame.layout.size;
  return {size.height, size.width, CV_8UC1, const_cast<std::uint8_t*>(frame.data),
          static_cast<std::size_t>(frame.layout.pitch_bytes())};
}

}  // namespace ocelli::cpu
