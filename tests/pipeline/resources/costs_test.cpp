#include "pipeline/resources/costs.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

TEST(LinearCost, RecoversTheFixedPartAndTheSlope) {
  const LinearCost cost = LinearCost::through({10, 10}, 17, {100, 10}, 35);
  EXPECT_DOUBLE_EQ(cost.fixed, 15);
  EXPECT_DOUBLE_EQ(cost.per_pixel, 0.02);
}

TEST(LinearCost, NoNoiseMakesAPartNegativeOrMovesTheLargeSize) {
  EXPECT_TRUE(rc::check([] {
    const double large = testing::any_between(-1, 10);
    const LinearCost cost =
        LinearCost::through({640, 360}, testing::any_between(-1, 10), {1920, 1080}, large);
    RC_ASSERT(cost.fixed >= 0 && cost.per_pixel >= 0);
    RC_ASSERT(std::abs(cost.at({1920, 1080}) - std::max(0.0, large)) < 1e-9);
  }));
}

TEST(AnalysisCosts, OnlyTheRobustModelPaysForItself) {
  const AnalysisCosts costs{.plain = {7, 1}, .robust = {5, 2}};
  EXPECT_DOUBLE_EQ(costs.seconds({20, 10}, {}), 207 + 405);
  EXPECT_DOUBLE_EQ(costs.seconds({20, 10}, {.background = {BackgroundModel::adaptive}}), 207);
}

TEST(AnalysisCosts, EachSettingAddsItsOwnCost) {
  const AnalysisCosts costs{{7, 1}, 0.5, 2, 3, 4, {10, 16, 28, 70}, {100, 160, 280, 700}};
  const Size size{20, 10};
  const auto extra = [&](const AnalysisSettings& settings) {
    return (costs.seconds(size, settings) - 207) / 200;
  };
  EXPECT_DOUBLE_EQ(extra({}), 0);
  EXPECT_DOUBLE_EQ(costs.seconds(size, {.max_side = 10}), 7 + 50 + 100);
  EXPECT_DOUBLE_EQ(extra({.background = {BackgroundModel::mog2}}), 2);
  EXPECT_DOUBLE_EQ(extra({.edges = {.l2_gradient = true}}), 3);
  EXPECT_DOUBLE_EQ(extra({.morphology = {7, 7}}), 4);
  EXPECT_DOUBLE_EQ(extra({.morphology = {0, 0}}), 0);
  EXPECT_DOUBLE_EQ(extra({.filter = {FilterKind::box, 1}}), 10);
  EXPECT_DOUBLE_EQ(extra({.filter = {FilterKind::gaussian, 15}}), 22);
  EXPECT_DOUBLE_EQ(extra({.filter = {FilterKind::gaussian, 63}}), 70);
  EXPECT_DOUBLE_EQ(
      extra({.filter = {.kind = FilterKind::custom, .rows = {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}}}), 100);
}

TEST(StoredCaps, TakeWideH264OnlyIfTheDriverWasAsked) {
  Calibration calibration{.gpu = true, .hardware = {DecodingCosts{}, DecodingCosts{}}};
  const auto takes_wide = [&](Codec codec) {
    return stored_caps(calibration).takes({.size = {5120, 1440}, .codec = codec});
  };
  calibration.hardware_side = {8192, 8192, 8192};
  EXPECT_FALSE(takes_wide(Codec::h264));
  EXPECT_TRUE(takes_wide(Codec::h265));
  calibration.hardware_side = {8192, 8192, 0};
  EXPECT_TRUE(takes_wide(Codec::h264));
}

}  // namespace
}  // namespace ocelli
