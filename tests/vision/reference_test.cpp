// The references are what the devices are held to; here OpenCV holds them in turn.
#include <gtest/gtest.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "tests/support/reference/adaptive.h"
#include "tests/support/reference/blobs.h"
#include "tests/support/reference/morphology.h"
#include "tests/support/reference/shrink.h"

namespace ocelli {
namespace {

cv::Mat luma(Image& image) {
  const Size size = image.layout().size;
  return {size.height, size.width, CV_8U, image.view().data,
          static_cast<std::size_t>(image.layout().pitch_bytes())};
}

BitPlane blocks(int grain) {
  cv::RNG random(grain);
  cv::Mat dice(61, 75, CV_8U);
  random.fill(dice, cv::RNG::UNIFORM, 0, 100);
  BitPlane mask({dice.cols, dice.rows});
  for (int y = 0; y < dice.rows; ++y) {
    for (int x = 0; x < dice.cols; ++x) {
      if (dice.at<std::uint8_t>(y / grain, x / grain) < 40) mask.set(x, y);
    }
  }
  return mask;
}

TEST(Reference, MorphologyIsOpenCvs) {
  const auto square = [](int radius) { return cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U); };
  for (int open = 0; open <= MorphologySettings::max_radius; ++open) {
    for (int close = 0; close <= MorphologySettings::max_radius; ++close) {
      const BitPlane mask = blocks(open + 2);
      Image wanted = mask.to_image();
      cv::morphologyEx(luma(wanted), luma(wanted), cv::MORPH_OPEN, square(open));
      cv::morphologyEx(luma(wanted), luma(wanted), cv::MORPH_CLOSE, square(close));
      EXPECT_TRUE(same_pixels(reference::clean(mask, {open, close}).to_image().view(), wanted.view()))
          << open << ", " << close;
    }
  }
}

TEST(Reference, BlobsAreOpenCvsComponents) {
  Image mask = blocks(1).to_image();
  cv::Mat labels;
  cv::Mat_<int> stats;
  cv::Mat centres;
  const int count =
      cv::connectedComponentsWithStats(luma(mask), labels, stats, centres, 8, CV_32S, cv::CCL_SAUF);
  std::vector<Blob> wanted;  // this algorithm labels in reading order
  for (int i = 1; i < count; ++i) {
    if (stats(i, 4) >= 2)
      wanted.push_back({{stats(i, 0), stats(i, 1), stats(i, 2), stats(i, 3)}, stats(i, 4)});
  }
  std::ranges::stable_sort(wanted, std::greater{}, &Blob::pixels);
  ASSERT_GT(wanted.size(), 10);
  EXPECT_EQ(reference::blobs(blocks(1), 2), wanted);
}

TEST(Reference, ShrinkRoundsHalfUpAndCrops) {
  Image image(FrameLayout{{5, 3}, PixelFormat::gray});
  const cv::Mat_<std::uint8_t> pixels({3, 5}, {0, 1, 0, 1, 99, 0, 1, 0, 0, 99, 99, 99, 99, 99, 99});
  pixels.copyTo(luma(image));
  const Image shrunk = reference::shrink(image.view(), 2);
  ASSERT_EQ(shrunk.layout().size, (Size{2, 1}));
  EXPECT_EQ(shrunk.view().luma()[0], 1);
  EXPECT_EQ(shrunk.view().luma()[1], 0);
}

TEST(Reference, ChromaRepeatsItsLastRowAndColumn) {
  Image image(FrameLayout{{3, 3}, PixelFormat::nv12});
  image.view().chroma(0)[0] = 90;  // U of the first sample, counted once
  image.view().chroma(1)[3] = 90;  // V of the last, counted four times
  const Image shrunk = reference::shrink(image.view(), 3);
  EXPECT_EQ(shrunk.view().chroma()[0], 10);
  EXPECT_EQ(shrunk.view().chroma()[1], 40);
}

TEST(Reference, ThumbnailOfAMultipleOfItsSizeIsAShrink) {
  Image image(FrameLayout{{480, 360}, PixelFormat::gray});
  cv::randu(luma(image), 0, 256);
  EXPECT_TRUE(
      same_pixels(reference::thumbnail(image.view()).view(), reference::shrink(image.view(), 3).view()));
}

TEST(Reference, AdaptiveSeesAChangeAndThenAbsorbsIt) {
  Image image(FrameLayout{{2, 1}, PixelFormat::gray});
  std::vector<adaptive::Pixel> state(2);
  Model model({});
  const auto foreground_at = [&](int second) {
    const adaptive::Step step = adaptive::step_for({}, model.advance(std::chrono::seconds(second)));
    return reference::adaptive_mask(image.view(), step, state).words()[0];
  };
  for (int second = 0; second < 60; ++second) ASSERT_EQ(foreground_at(second), 0);
  image.view().luma()[0] = 15;  // at the minimum threshold, not above it
  image.view().luma()[1] = 200;
  EXPECT_EQ(foreground_at(60), 0b10);
  for (int second = 61; second < 180; ++second) foreground_at(second);
  EXPECT_EQ(foreground_at(180), 0);
}

}  // namespace
}  // namespace ocelli
