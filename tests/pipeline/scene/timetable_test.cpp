#include "pipeline/scene/timetable.h"

#include <gtest/gtest.h>

#include "vision/settings.h"

namespace ocelli {
namespace {

using namespace std::chrono;

constexpr std::bitset<7> friday{0b0010000};
constexpr std::bitset<7> sunday{0b1000000};

UtcTime utc(year_month_day day, minutes time) {
  return sys_days(day) + time;
}

TEST(Timetable, WithoutPeriodsIsAlwaysArmed) {
  EXPECT_TRUE(Timetable({"Asia/Tokyo"}).armed_at({}));
}

TEST(Timetable, APeriodRunsOverMidnightAndOverTheEndOfTheWeek) {
  const Timetable nights({"", {{friday | sunday, 22h, 6h}}});
  const auto saturday = 2025y / March / 1;
  EXPECT_FALSE(nights.armed_at(utc(saturday, -2h) - 1ms));
  EXPECT_TRUE(nights.armed_at(utc(saturday, -2h)));
  EXPECT_TRUE(nights.armed_at(utc(saturday, 6h) - 1ms));
  EXPECT_FALSE(nights.armed_at(utc(saturday, 6h)));
  EXPECT_FALSE(nights.armed_at(utc(saturday, 23h)));
  EXPECT_TRUE(nights.armed_at(utc(2025y / March / 3, 5h)));
}

TEST(Timetable, TheDayIsTheZonesOwn) {
  const Timetable all_friday({"Pacific/Auckland", {{friday, 0h, 0h}}});
  EXPECT_TRUE(all_friday.armed_at(utc(2025y / February / 27, 11h)));
  EXPECT_FALSE(all_friday.armed_at(utc(2025y / February / 28, 11h)));
}

TEST(Timetable, FollowsTheWallClockThroughDaylightSaving) {
  const auto armed_minutes = [](year_month_day day, minutes start, minutes end) {
    const Timetable paris({"Europe/Paris", {{sunday, start, end}}});
    int armed = 0;
    for (minutes time = -3h; time < 24h; ++time) armed += paris.armed_at(utc(day, time)) ? 1 : 0;
    return armed;
  };
  EXPECT_EQ(armed_minutes(2025y / March / 30, 0h, 6h), 5 * 60);
  EXPECT_EQ(armed_minutes(2025y / October / 26, 0h, 6h), 7 * 60);
  EXPECT_EQ(armed_minutes(2025y / March / 30, 2h, 3h), 0);
  EXPECT_EQ(armed_minutes(2025y / October / 26, 2h, 3h), 2 * 60);
}

TEST(Timetable, TakesOnlyTheNamesOfZones) {
  for (const char* name : {"Mars/Olympus", "Europe", "localtime", "/usr/share/zoneinfo/UTC", "Etc/../UTC"}) {
    EXPECT_THROW(validate(WeeklySchedule{name}), InvalidSetting) << name;
  }
}

}  // namespace
}  // namespace ocelli
