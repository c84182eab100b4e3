#include "pipeline/scene/arming.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

const UtcTime midnight = std::chrono::sys_days(2027y / 1 / 4);  // in Paris it is 01:00
const ArmedPeriod night{0x7F, 22h, 6h};

struct ArmingTest : ::testing::Test {
  ArmingTest() {
    arming.schedule({"Europe/Paris", {{0x7F, 8h, 18h}}});
    settings->zones = {{.id = "follows"},
                       {.id = "night", .schedule = WeeklySchedule{"", {night}}},
                       {.id = "tokyo", .schedule = WeeklySchedule{"Asia/Tokyo", {night}}}};
    settings->lines = {{.id = "always", .schedule = WeeklySchedule{}}};
  }

  // The camera, its three zones and its line.
  std::string at(UtcTime time) {
    const Armed armed = arming.at(time, settings);
    std::string text;
    for (const bool each : {armed.camera, armed.zone(0), armed.zone(1), armed.zone(2), armed.line(0)})
      text += each ? 'A' : '-';
    return text;
  }

  Arming arming;
  std::shared_ptr<AnalysisSettings> settings = std::make_shared<AnalysisSettings>();
};

TEST_F(ArmingTest, AShapeFollowsItsOwnScheduleInItsOwnZoneOrTheCameras) {
  EXPECT_EQ(at(midnight + 5h - 1ms), "--A-A");
  EXPECT_EQ(at(midnight + 5h), "----A");
  EXPECT_EQ(at(midnight + 7h), "AA--A");
  EXPECT_EQ(at(midnight + 13h), "AA-AA");
  EXPECT_EQ(at(midnight + 5h - 1ms), "--A-A");
}

TEST_F(ArmingTest, ACommandOverridesThemAllUntilItsVeryTime) {
  arming.command(ArmingCommand{false, midnight + 10s});
  EXPECT_EQ(at(midnight + 9s), "-----");
  EXPECT_EQ(at(midnight + 10s), "--A-A");
  arming.command(ArmingCommand{true});
  EXPECT_EQ(at(midnight + 11s), "AAAAA");
  arming.command(std::nullopt);
  EXPECT_EQ(at(midnight + 12s), "--A-A");
}

TEST_F(ArmingTest, AnEditTakesEffectWithinTheMinute) {
  EXPECT_EQ(at(midnight), "--A-A");
  arming.schedule({"Asia/Tokyo"});
  EXPECT_EQ(at(midnight), "AA--A");
  settings = std::make_shared<AnalysisSettings>(*settings);
  settings->zones[1].schedule.reset();
  EXPECT_EQ(at(midnight), "AAA-A");
}

}  // namespace
}  // namespace ocelli
