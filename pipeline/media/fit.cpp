#include "pipeline/media/fit.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/frame_mats.h"

namespace ocelli {

Image fitted(FrameView frame, int max_side) {
  const Size size = frame.layout.size;
  const int longer = std::max(size.width, size.height);
  if (max_side == 0 || longer <= max_side) return Image(frame);

  const auto scaled = [&](int side) { return std::max(1, (side * max_side + longer / 2) / longer); };
  Image small(FrameLayout{{scaled(size.width), scaled(size.height)}, frame.layout.format});
  const auto shrink = [](const cv::Mat& from, cv::Mat to) {
    if (!from.empty()) cv::resize(from, to, to.size(), 0, 0, cv::INTER_AREA);
  };
  shrink(luma_mat(frame), luma_mat(small.view()));
  shrink(chroma_mat(frame), chroma_mat(small.view()));
  return small;
}

Image fitted(const BitPlane& plane, int max_side) {
  Image small = fitted(plane.to_image().view(), max_side);
  cv::Mat pixels = luma_mat(small.view());
  cv::threshold(pixels, pixels, 0, 255, cv::THRESH_BINARY);
  return small;
}

}  // namespace ocelli
