#include "service/outputs/evidence/cut.h"

#include <gtest/gtest.h>

#include "pipeline/media/remux.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

Instant at(int second) {
  return Instant(std::chrono::seconds(second));
}

// One unit a second, and a keyframe every five.
std::vector<AccessUnit> stream(int from, int until, Size size = {64, 48}, std::size_t bytes = 1) {
  static const std::vector<std::uint8_t> data(Cut::max_bytes / 8);
  const auto format = std::make_shared<StreamFormat>(StreamFormat{Codec::h264, size});
  std::vector<AccessUnit> units;
  for (int i = from; i < until; ++i) {
    units.push_back({std::span(data).first(bytes), {}, format, std::chrono::seconds(i), at(i), i % 5 == 0});
  }
  return units;
}

std::pair<Instant, Instant> extent(const Cut& cut) {
  return {cut.access_units().front().arrival, cut.access_units().back().arrival};
}

TEST(Cut, RunsFromTheKeyframeBeforeThePreRollToTheEndOfThePostRoll) {
  Cut cut(stream(0, 13), at(8), at(12), at(21));
  cut.extend(stream(10, 18));
  EXPECT_FALSE(cut.complete());
  cut.extend(stream(15, 25));
  EXPECT_TRUE(cut.complete());
  EXPECT_EQ(extent(cut), std::pair(at(5), at(21)));
  EXPECT_EQ(cut.access_units().size(), 17);
}

TEST(Cut, EndsWhereTheStreamBreaksOffOrChanges) {
  Cut reconnected(stream(0, 4), at(0), at(3), at(30));
  reconnected.extend(stream(10, 12));
  EXPECT_TRUE(reconnected.complete());
  EXPECT_EQ(extent(reconnected), std::pair(at(0), at(3)));

  auto history = stream(0, 5);
  for (const auto& unit : stream(5, 10, {32, 32})) history.push_back(unit);
  EXPECT_EQ(extent(Cut(history, at(0), at(3), at(30))), std::pair(at(0), at(4)));
  EXPECT_EQ(extent(Cut(history, at(0), at(7), at(30))), std::pair(at(5), at(9)));
}

TEST(Cut, AHeavyStreamGivesUpPreRollRatherThanItsEvent) {
  const Cut cut(stream(0, 30, {64, 48}, Cut::max_bytes / 8), at(0), at(12), at(29));
  EXPECT_EQ(extent(cut), std::pair(at(10), at(17)));
}

TEST(Cut, HoldsNothingOfAnEventThatTheHistoryHasLeftBehind) {
  EXPECT_TRUE(Cut(stream(20, 30), at(0), at(5), at(10)).access_units().empty());
}

// Presentation times in milliseconds of units that arrive 40 ms apart, of which the first is a keyframe.
std::vector<std::int64_t> shown_at(const std::vector<std::int64_t>& times_ms) {
  std::vector<AccessUnit> units;
  for (const auto time : times_ms) {
    units.push_back(
        {.time = time * 1ms, .arrival = at(0) + std::ssize(units) * 40ms, .keyframe = units.empty()});
  }
  std::vector<std::int64_t> shown;
  MediaTime decoded = -1us;
  for (const SampleTimes& sample : sample_times(units)) {
    EXPECT_GT(sample.decoding, decoded);
    EXPECT_GE(sample.presentation, sample.decoding);
    decoded = sample.decoding;
    shown.push_back(sample.presentation / 1ms);
  }
  return shown;
}

TEST(SampleTimes, KeepTheOrderOfBFramesAndCloseJumpsOfTheClock) {
  using Times = std::vector<std::int64_t>;
  EXPECT_EQ(shown_at({1000, 1120, 1040, 1080}), (Times{40, 160, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1040, 3'600'000, 3'600'040}), (Times{0, 40, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1040, 0, 40}), (Times{0, 40, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1000, 1000}), (Times{0, 1, 2}));
}

}  // namespace
}  // namespace ocelli
