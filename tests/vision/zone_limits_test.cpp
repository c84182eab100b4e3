#include "vision/robust/zone_limits.h"

#include <gtest/gtest.h>

namespace ocelli::robust {
namespace {

constexpr Size picture{100, 10};  // one row of seven cells, of which the last is narrow

ZoneSettings columns(double from_pixel, double to_pixel, std::optional<double> sensitivity) {
  const double left = from_pixel / picture.width;
  const double right = to_pixel / picture.width;
  return {.polygon = {{left, 0}, {right, 0}, {right, 1}, {left, 1}}, .sensitivity = sensitivity};
}

void expect_sensitivities(const std::vector<ZoneSettings>& zones, const std::vector<double>& wanted) {
  ZoneLimits limits;
  limits.update({.zones = zones}, picture);
  ASSERT_EQ(limits.cells().size(), wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) EXPECT_EQ(limits.cells()[i], limits_for(wanted[i])) << i;
}

TEST(ZoneLimits, AreNoneUnlessAZoneHasASensitivity) {
  expect_sensitivities({columns(0, 50, {})}, {});
}

TEST(ZoneLimits, ACellTakesTheHighestSensitivityOfItsPixels) {
  expect_sensitivities({columns(31, 33, 0.9)}, {0.5, 0.9, 0.9, 0.5, 0.5, 0.5, 0.5});
  expect_sensitivities({columns(49, 100, 0.1)}, {0.5, 0.5, 0.5, 0.5, 0.1, 0.1, 0.1});
  expect_sensitivities({columns(0, 20, 0), columns(20, 48, 0.2)}, {0, 0.2, 0.2, 0.5, 0.5, 0.5, 0.5});
}

TEST(ZoneLimits, TheHighestCountsWhereZonesOverlap) {
  expect_sensitivities({columns(16, 48, 0.3), columns(0, 100, {}), columns(32, 80, 0.1), columns(64, 96, 1)},
                       {0.5, 0.3, 0.3, 0.1, 1, 1, 0.5});
}

TEST(ZoneLimits, AreWorkedOutAgainOnlyAfterAChangeThatMatters) {
  ZoneLimits limits;
  AnalysisSettings settings{.zones = {columns(0, 50, {})}};
  EXPECT_FALSE(limits.update(settings, picture));
  settings.zones[0].sensitivity = 1;
  EXPECT_TRUE(limits.update(settings, picture));
  settings.zones[0].id = "gate";
  EXPECT_FALSE(limits.update(settings, picture));
  settings.zones[0] = columns(0, 70, 1);
  EXPECT_TRUE(limits.update(settings, picture));
  settings.background.robust.sensitivity = 0.2;
  EXPECT_TRUE(limits.update(settings, picture));
  EXPECT_EQ(limits.cells().back(), limits_for(0.2));
  settings.zones.clear();
  EXPECT_TRUE(limits.update(settings, picture));
  EXPECT_TRUE(limits.cells().empty());
}

}  // namespace
}  // namespace ocelli::robust
