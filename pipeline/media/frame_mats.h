#pragma once

#include <opencv2/core/mat.hpp>

#include "vision/frame.h"

namespace ocelli {

// A host frame's planes as OpenCV sees them, sharing its pixels. OpenCV has no read-only matrix.
inline cv::Mat luma_mat(FrameView frame) {
  const Size size = frame.layout.size;
  return {size.height, size.width, CV_8UC1, const_cast<std::uint8_t*>(frame.luma()),
          static_cast<std::size_t>(frame.layout.pitch_bytes())};
}

// Empty for a gray frame.
inline cv::Mat chroma_mat(FrameView frame) {
  const Size size = frame.layout.chroma_size();
  return {size.height, size.width, CV_8UC2, const_cast<std::uint8_t*>(frame.chroma()),
          static_cast<std::size_t>(frame.layout.pitch_bytes())};
}

}  // namespace ocelli
