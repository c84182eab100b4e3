#include "service/model/time_buckets.h"

#include <random>

#include "pipeline/scene/time_zone.h"
#include "tests/service/failure.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;
using Request = v1::GetCountsRequest;

std::vector<UtcTime> edges(UtcTime start, UtcTime end, Request::Interval interval, const char* zone) {
  return bucket_edges(start, end, interval, time_zone_named(zone, "zone"));
}

TEST(TimeBuckets, DaysOfDaylightSavingHave23And25Hours) {
  for (const auto& [day, hours] : {std::pair(2026y / 3 / 29, 23), std::pair(2026y / 10 / 25, 25)}) {
    const UtcTime noon = sys_days(day) + 12h;
    const auto whole = edges(noon, noon + 1s, Request::DAY, "Europe/Paris");
    ASSERT_EQ(whole.size(), 2);
    EXPECT_EQ(whole[1] - whole[0], hours * 1h);
    EXPECT_EQ(std::ssize(edges(whole[0], whole[1], Request::HOUR, "Europe/Paris")), hours + 1);
    EXPECT_EQ(std::ssize(edges(whole[0], whole[1], Request::FIVE_MINUTES, "Europe/Paris")), 12 * hours + 1);
  }
}

TEST(TimeBuckets, FollowOddOffsetsAndAMidnightThatIsSkipped) {
  const UtcTime day = sys_days(2026y / 9 / 6);
  EXPECT_EQ(edges(day, day + 1s, Request::HOUR, "Asia/Kathmandu"), (std::vector{day - 45min, day + 15min}));
  EXPECT_EQ(edges(day + 9h, day + 10h, Request::DAY, "America/Santiago"), (std::vector{day + 4h, day + 27h}));
  EXPECT_EQ(edges(day, day + 1h, Request::WEEK, "UTC"), (std::vector{day - 6 * 24h, day + 24h}));
  EXPECT_EQ(edges(day, day + 1h, Request::MONTH, "UTC"), (std::vector{day - 5 * 24h, day + 25 * 24h}));
}

TEST(TimeBuckets, CoverAnyTimeOnceAndNoMore) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const char* zone = std::array{"Australia/Lord_Howe", "America/Havana", "Europe/London"}.at(round % 3);
    const UtcTime start = sys_days(2026y / 1 / 1) + std::chrono::seconds(random() % 31'536'000);
    const UtcTime end = start + std::chrono::seconds(1 + random() % 300'000);
    const auto found = edges(start, end, static_cast<Request::Interval>(1 + random() % 6), zone);
    ASSERT_TRUE(found[0] <= start && start < found[1]) << round;
    ASSERT_TRUE(found[found.size() - 2] < end && end <= found.back()) << round;
    ASSERT_EQ(std::ranges::adjacent_find(found, std::greater_equal()), found.end()) << round;
  }
}

TEST(TimeBuckets, AYearOfHoursFitsAndMuchMoreIsRefused) {
  const UtcTime start = sys_days(2028y / 1 / 1);
  EXPECT_EQ(edges(start, start + 366 * 24h, Request::HOUR, "UTC").size(), 8785);
  EXPECT_THAT([&] { edges(start, start + 36'500 * 24h, Request::HOUR, "UTC"); },
              fails_with(ErrorCode::invalid_argument, "more than 10000 buckets"));
}

}  // namespace
}  // namespace ocelli::testing
