#include "vision/canny_thresholds.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace ocelli {
namespace {

TEST(CannyThresholds, DecideAsOpenCvDoes) {
  const cv::Mat step = cv::Mat::zeros(8, 8, CV_8U);
  step.colRange(4, 8).setTo(10);  // dx is 40
  for (const bool l2 : {false, true}) {
    for (const double threshold : {0.0, 39.0, 39.5, 39.999, 40.0, 40.001, 41.0, 2040.0}) {
      cv::Mat edges;
      cv::Canny(step, edges, threshold, threshold, 3, l2);
      const CannyThresholds derived = canny_thresholds({threshold, threshold, l2});
      EXPECT_EQ((l2 ? 1600 : 40) > derived.high, cv::countNonZero(edges) > 0) << threshold;
      EXPECT_EQ(derived.low, derived.high);
    }
  }
  EXPECT_EQ(canny_thresholds({10.7, 30.2, true}), (CannyThresholds{114, 912}));
}

}  // namespace
}  // namespace ocelli
