#include "service/outputs/sinks/backlog.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace ocelli::testing {
namespace {

using Lane = Backlog::Lane;

TEST(Backlog, EveryEventIsTakenExactlyOnceWhateverIsOvertakenOrRefused) {
  constexpr std::int64_t count = 400;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    Backlog backlog({});
    std::set<std::int64_t> taken;
    for (int step = 0; step < 100'000 && std::ssize(taken) < count; ++step) {
      const auto lane = static_cast<Lane>(random() % 3);
      const LogRange range = backlog.next(lane);
      if (lane == Lane::refused && range == LogRange()) backlog.begin_round();
      if (range.after >= std::min(range.through, count)) continue;
      if (lane == Lane::current && random() % 10 == 0) {
        backlog.overtake(std::min(count, range.after + 1 + static_cast<int>(random() % 20)));
        continue;
      }
      backlog.advance(lane, range.after + 1);
      if (random() % 2 == 0) {
        ASSERT_TRUE(backlog.set_aside({range.after, range.after + 1}));
      } else {
        ASSERT_TRUE(taken.insert(range.after + 1).second) << "seed " << seed;
      }
      if (random() % 50 == 0) backlog = Backlog(backlog.cursor());  // a restart
    }
    EXPECT_EQ(backlog.cursor(), Cursor{count}) << "seed " << seed;
    EXPECT_EQ(std::ssize(taken), count);
  }
}

TEST(Backlog, StaysSmallAndThenRepeatsOvertakenEventsRatherThanLoseThem) {
  Backlog backlog({});
  constexpr std::int64_t count = 4 * Backlog::max_ranges;
  for (std::int64_t i = 0; i < count; i += 2) {
    backlog.overtake(i + 1);
    backlog.advance(Lane::current, i + 2);
  }
  EXPECT_EQ(backlog.cursor().overtaken.size(), Backlog::max_ranges);
  for (std::int64_t i = 0; i < count; i += 2) ASSERT_EQ(backlog.owed({i, i + 1}), 1);
}

}  // namespace
}  // namespace ocelli::testing
