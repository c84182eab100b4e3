#pragma once

#include <vector>

#include "vision/geometry.h"
#include "vision/settings.h"

namespace ocelli {

// Filtering is floating point. On every device it is within one gray level of cv::filter2D with
// BORDER_REFLECT_101, also when the kernel is larger than the picture.
struct FilterKernel {
  Size size;
  // Row-major and not flipped, as cv::filter2D correlates. The anchor is (width / 2, height / 2).
  std::vector<float> weights;
  // Both empty unless the kernel is separable: weight (x, y) is then horizontal[x] * vertical[y].
  std::vector<float> horizontal;
  std::vector<float> vertical;

  bool separable() const { return !horizontal.empty(); }
};

// A gaussian has the weights of cv::getGaussianKernel. No filter is the 1x1 identity.
FilterKernel filter_kernel(const FilterSettings& settings);

}  // namespace ocelli
