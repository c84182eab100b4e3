#include "vision/pearson.h"

#include <gtest/gtest.h>

#include <random>

namespace ocelli {
namespace {

TEST(Pearson, MatchesAWorkedExample) {
  // x = 1, 2, 3, 4 and y = 2, 1, 4, 3
  EXPECT_FLOAT_EQ(pearson(4, moments(4, 10, 30), moments(4, 10, 30), 28), 0.6F);
}

TEST(Pearson, IsZeroForAFlatPicture) {
  const Moments sevens = moments(4, 28, 196);
  EXPECT_EQ(pearson(4, sevens, moments(4, 10, 30), 70), 0);
  EXPECT_EQ(pearson(4, sevens, sevens, 196), 0);
}

TEST(Pearson, IsExactlyOneForIdenticalPictures) {
  std::minstd_rand random;
  std::int64_t sum = 255;
  std::int64_t squares = sum * sum;
  constexpr int n = 19200;  // the pixels not drawn yet are black
  for (int i = 1; i < n; ++i) {
    const Moments picture = moments(n, sum, squares);
    ASSERT_EQ(pearson(n, picture, picture, squares), 1);
    const auto pixel = static_cast<std::int64_t>(random() % 256);
    sum += pixel;
    squares += pixel * pixel;
  }
}

}  // namespace
}  // namespace ocelli
