#include "pipeline/media/kept_unit.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Milliseconds = std::chrono::milliseconds;

// Eight seconds at 25 frames a second. Both functions take the time at which a picture was taken.
std::vector<KeptUnit> dated(const std::function<Milliseconds(Milliseconds)>& arrival,
                            const std::function<Milliseconds(Milliseconds)>& stamp) {
  std::vector<KeptUnit> units;
  for (Milliseconds taken = 0ms; taken < 8s; taken += 40ms) {
    units.push_back({.unit = {.time = 1h + stamp(taken),
                              .arrival = Instant(arrival(taken)),
                              .keyframe = taken % 2s == 0ms},
                     .follows = !units.empty()});
  }
  date_by_arrival(units);
  return units;
}

Milliseconds worst_error(const std::vector<KeptUnit>& units) {
  Instant::duration worst{};
  for (int i = 0; i < std::ssize(units); ++i)
    worst = std::max(worst, std::chrono::abs(units[i].taken - Instant(i * 40ms)));
  return std::chrono::ceil<Milliseconds>(worst);
}

Milliseconds same(Milliseconds time) {
  return time;
}

TEST(DateByArrival, SeesThroughABurstAtTheStartAStallAndSlowKeyframes) {
  EXPECT_LE(worst_error(dated([](auto taken) { return std::max<Milliseconds>(taken, 3s); }, same)), 35ms);
  EXPECT_LE(worst_error(dated([](auto taken) { return taken > 3s && taken < 6s ? 6000ms : taken; }, same)),
            35ms);
  EXPECT_LE(worst_error(dated(
                [](auto taken) { return std::max<Milliseconds>(taken, taken - taken % 2s + 300ms); }, same)),
            5ms);
}

TEST(DateByArrival, IsNotMisledByAClockThatRunsFalseOrJumps) {
  EXPECT_LE(worst_error(dated(same, [](auto taken) { return taken * 2; })), 5ms);
  EXPECT_LE(worst_error(dated(same, [](auto taken) { return taken / 2; })), 5ms);
  EXPECT_LE(worst_error(dated(same, [](auto taken) { return taken < 3s ? taken : taken + 5s; })), 5ms);
  EXPECT_LE(worst_error(dated(same, [](auto taken) { return taken < 4s ? taken : taken - 500ms; })), 5ms);
}

TEST(KeyframeFor, IsTheLastBeforeTheTimeThatGivesAWholePictureWithoutABreak) {
  auto units = dated(same, same);
  EXPECT_EQ(keyframe_for(units, Instant(5s)), 100U);
  EXPECT_EQ(keyframe_for(units, Instant(9s)), units.size());
  units[100].unit.recovery_frames = 30;
  EXPECT_EQ(keyframe_for(units, Instant(5s)), 50U);
  units[100].follows = false;
  EXPECT_EQ(keyframe_for(units, Instant(5s)), 100U);
}

}  // namespace
}  // namespace ocelli
