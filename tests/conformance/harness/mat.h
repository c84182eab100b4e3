#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "vision/frame.h"

namespace ocelli::testing {

// Not copied.
inline cv::Mat luma_of(const Image& image) {
  const FrameLayout layout = image.layout();
  return {cv::Size(layout.size.width, layout.size.height), CV_8UC1,
          const_cast<std::uint8_t*>(image.view().data), static_cast<std::size_t>(layout.pitch_bytes())};
}

}  // namespace ocelli::testing
