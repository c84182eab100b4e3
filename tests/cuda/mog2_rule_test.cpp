#include "cuda/kernels/mog2_rule.h"

#include <gtest/gtest.h>

#include <opencv2/video/background_segm.hpp>
#include <random>

namespace ocelli::cuda {
namespace {

// The kernel's rule on the host, where it needs no GPU. Pixels hop among a few levels, some rarely, so that
// modes are added, reordered, replaced and dropped.
int disagreements(const Mog2Settings& settings) {
  constexpr int pixels = 256;
  const auto peer =
      cv::createBackgroundSubtractorMOG2(settings.history, settings.var_threshold, settings.detect_shadows);
  std::vector<mog2::Mixture> mixtures(pixels);
  std::mt19937 random(1);
  cv::Mat frame(1, pixels, CV_8UC1);
  cv::Mat mask;
  int count = 0;
  for (int number = 1; number <= 1500; ++number) {
    for (int x = 0; x < pixels; ++x) {
      const bool hop = random() % (2 + x) == 0;
      frame.at<std::uint8_t>(x) = (hop ? random() % 8 * 30 : 200) + random() % (1 + x % 16);
    }
    peer->apply(frame, mask);
    const mog2::Step step = mog2::step_for(settings, {.frames = number});
    for (int x = 0; x < pixels; ++x) {
      mog2::Mixture& mixture = mixtures[x];
      const float sample = frame.at<std::uint8_t>(x);
      const bool foreground = mixture.count > 0 && mog2::fits_first(mixture.modes[0], sample, step)
                                  ? mog2::update<true>(mixture, sample, step)
                                  : mog2::update(mixture, sample, step);
      count += foreground != (mask.at<std::uint8_t>(x) == 255) ? 1 : 0;
    }
  }
  return count;
}

TEST(Mog2Rule, EqualsOpenCv) {
  EXPECT_EQ(disagreements({}), 0);
  EXPECT_EQ(disagreements({.history = 20, .var_threshold = 9, .detect_shadows = true}), 0);
}

}  // namespace
}  // namespace ocelli::cuda
