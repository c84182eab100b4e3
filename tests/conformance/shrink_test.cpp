#include <fmt/core.h>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using ShrinkConformance = Conformance;

Script shrinking(const Frame& frame, int max_side) {
  AnalysisSettings settings = bare_settings();
  settings.max_side = max_side;
  const FrameLayout layout = frame->layout();
  return script(fmt::format("{} by {}", layout.format == PixelFormat::gray ? "gray" : "NV12",
                            shrink_factor(layout.size, max_side)),
                {frame}, settings);
}

TEST_F(ShrinkConformance, EveryFactorWithAndWithoutRemainder) {
  std::vector<Script> scripts;
  for (const int factor : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 31}) {
    for (const int width : {31, 32, 33, 47, 64, 129, 258}) {
      const int remainder = width % 3 * (factor - 1) / 2;
      const Size size{width * factor + remainder, (3 + width % 4) * factor + remainder};
      ASSERT_EQ(shrink_factor(size, width), factor);
      scripts.push_back(shrinking(noise({size, PixelFormat::nv12}, width), width));
      scripts.push_back(shrinking(noise({size, PixelFormat::gray}, factor, 254, 255), width));
    }
  }
  expect_conforming(scripts);
}

TEST_F(ShrinkConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    const int longer = std::max(size.width, size.height);
    for (const int factor : {2, 3})
      scripts.push_back(shrinking(noise({size}, factor), std::max(longer / factor, 1)));
  }
  expect_conforming(scripts);
}

// Sums outgrow 16 bits past a factor of 16, and the sum of one column does past 257.
TEST_F(ShrinkConformance, DownToAFewPixels) {
  std::vector<Script> scripts;
  for (const int max_side : {1, 2, 3, 7, 16}) {
    scripts.push_back(shrinking(noise({{601, 533}}, 1, 250, 255), max_side));
    scripts.push_back(shrinking(clouds({533, 601}, 2), max_side));
  }
  expect_conforming(scripts);
}

TEST_F(ShrinkConformance, ThumbnailsOfSmallerAndLargerPictures) {
  std::vector<Script> scripts;
  for (const Size size : std::vector<Size>{
           {1, 1}, {159, 119}, {160, 120}, {161, 121}, {320, 240}, {319, 50}, {90, 700}, {720, 576}}) {
    scripts.push_back(script("noise", {noise({size}, 1)}, {.max_side = 100}, {.thumbnail = true}));
  }
  expect_conforming(scripts);
}

TEST_F(ShrinkConformance, LargeCameraSizes) {
  std::vector<Script> scripts;
  for (const Size size :
       std::vector<Size>{{1280, 720}, {1920, 1080}, {2560, 1440}, {3840, 2160}, {4001, 3001}}) {
    scripts.push_back(shrinking(noise({size}, 1), 960));
  }
  expect_conforming(scripts);
}

TEST_F(ShrinkConformance, LargestFactor) {
  expect_conforming({shrinking(flat({max_picture_side, max_picture_side}, 255), 1)});
}

}  // namespace
}  // namespace ocelli::testing
