#include "tests/synthetic/synthetic_scene.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ocelli {
namespace {

TEST(SyntheticScene, AFrameDependsOnlyOnTheOptionsAndItsIndex) {
  const Image frame = SyntheticScene().frame(40);
  EXPECT_TRUE(same_pixels(frame.view(), SyntheticScene().frame(40).view()));
  EXPECT_FALSE(same_pixels(frame.view(), SyntheticScene({.seed = 2}).frame(40).view()));
}

TEST(SyntheticScene, TheBoxesAreExactlyWhatDiffersFromTheEmptyScene) {
  for (const Size size : {Size{1, 1}, Size{7, 3}, Size{161, 91}}) {
    const SyntheticScene scene({.size = size, .figures = 3});
    const Image empty = scene.frame(0);
    for (const int index : {24, 25, 70, 500}) {
      const Image frame = scene.frame(index);
      const std::vector<Box> boxes = scene.boxes(index);
      EXPECT_EQ(boxes.size(), index < 25 ? 0U : 3U);
      for (int i = 0; i < size.pixels(); ++i) {
        const int x = i % size.width;
        const int y = i / size.width;
        const bool covered = std::ranges::any_of(
            boxes, [&](Box b) { return x >= b.x && x < b.x + b.width && y >= b.y && y < b.y + b.height; });
        const int difference = std::abs(frame.view().luma(y)[x] - empty.view().luma(y)[x]);
        ASSERT_TRUE(covered ? difference > 40 : difference <= 4) << x << "," << y << " of frame " << index;
      }
    }
  }
}

TEST(SyntheticScene, WithoutFiguresOnlyTheNoiseChanges) {
  const SyntheticScene noisy({.figures = 0});
  EXPECT_FALSE(same_pixels(noisy.frame(50).view(), noisy.frame(51).view()));
  const SyntheticScene clean({.figures = 0, .noise = 0});
  EXPECT_TRUE(same_pixels(clean.frame(0).view(), clean.frame(51).view()));
}

}  // namespace
}  // namespace ocelli
