#include "vision/areas.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace ocelli {
namespace {

Polygon rectangle(double left, double top, double right, double bottom) {
  return {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
}

TEST(Areas, TheWholePictureIsEveryPixelAndNoPadding) {
  for (const Size size : {Size{1, 1}, Size{32, 2}, Size{33, 7}, Size{641, 361}}) {
    EXPECT_EQ(rasterize(std::array{rectangle(0, 0, 1, 1)}, size).count(), size.pixels());
  }
}

TEST(Areas, OverlappingPolygonsAddUp) {
  const std::vector areas{rectangle(0, 0, 0.5, 1), rectangle(0.25, 0, 0.75, 0.5)};
  EXPECT_EQ(rasterize(areas, {100, 10}).count(), 50 * 10 + 25 * 5);
}

TEST(Areas, NeighboursShareNoPixelAndLeaveNoneOut) {
  const Size size{64, 64};
  const int upper = rasterize(std::array{Polygon{{0, 0}, {1, 0}, {1, 1}}}, size).count();
  const int lower = rasterize(std::array{Polygon{{0, 0}, {1, 1}, {0, 1}}}, size).count();
  EXPECT_EQ(upper, 64 * 65 / 2);
  EXPECT_EQ(upper + lower, size.pixels());
}

TEST(Areas, PixelsAreThoseWhoseCentresAreContained) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate;
  for (int round = 0; round < 50; ++round) {
    Polygon polygon(3 + round % 9);
    for (Point& point : polygon) point = {coordinate(random), coordinate(random)};
    const Size size{20 + 2 * round, 30};
    BitPlane wanted(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        if (contains(polygon, {(x + 0.5) / size.width, (y + 0.5) / size.height})) wanted.set(x, y);
      }
    }
    EXPECT_EQ(rasterize({&polygon, 1}, size), wanted) << "round " << round;
  }
}

}  // namespace
}  // namespace ocelli
