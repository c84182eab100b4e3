#include "vision/filter_kernel.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace ocelli {
namespace {

FilterKernel custom(const std::vector<std::vector<float>>& rows) {
  return filter_kernel({.kind = FilterKind::custom, .rows = rows});
}

TEST(FilterKernel, GaussiansAreOpenCvs) {
  for (int size = 1; size <= FilterSettings::max_side; size += 2) {
    for (const double sigma : {0.0, 0.3, 2.5, 100.0}) {
      const FilterKernel kernel = filter_kernel({FilterKind::gaussian, size, sigma});
      const cv::Mat taps = cv::getGaussianKernel(size, sigma, CV_32F);
      EXPECT_LT(cv::norm(cv::Mat(kernel.horizontal), taps, cv::NORM_INF), 1e-7) << size << ", " << sigma;
      EXPECT_LT(cv::norm(cv::Mat(kernel.weights).reshape(1, size), taps * taps.t(), cv::NORM_INF), 2e-7);
      EXPECT_EQ(kernel.vertical, kernel.horizontal);
    }
  }
}

TEST(FilterKernel, AVanishingSigmaIsTheIdentity) {
  EXPECT_EQ(filter_kernel({FilterKind::gaussian, 3, 1e-300}).horizontal, (std::vector<float>{0, 1, 0}));
}

TEST(FilterKernel, SeparatesKernelsOfRankOne) {
  const FilterKernel sobel = custom({{-1, 0, 1}, {-2, 0, 2}});
  EXPECT_EQ(sobel.size, (Size{3, 2}));
  EXPECT_EQ(sobel.weights, (std::vector<float>{-1, 0, 1, -2, 0, 2}));
  EXPECT_EQ(sobel.horizontal, (std::vector<float>{-2, 0, 2}));
  EXPECT_EQ(sobel.vertical, (std::vector<float>{0.5, 1}));
  EXPECT_EQ(custom({{0, 0}, {0, 0}}).vertical, (std::vector<float>{0, 0}));
}

TEST(FilterKernel, KeepsOthersWholeHoweverCloseToRankOne) {
  const FilterKernel kernel = custom({{0.25, 0.25}, {0.25, 0.251F}});
  EXPECT_FALSE(kernel.separable());
  EXPECT_TRUE(kernel.vertical.empty());
}

}  // namespace
}  // namespace ocelli
