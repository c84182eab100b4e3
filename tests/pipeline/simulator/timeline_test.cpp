#include "pipeline/simulator/timeline.h"

#include <gtest/gtest.h>

#include <map>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

std::vector<AccessUnit> units_at_25_fps(int count, int keyframe_interval) {
  std::vector<AccessUnit> units(count);
  for (int i = 0; i < count; ++i) units[i] = {.time = 7s + i * 40ms, .keyframe = i % keyframe_interval == 0};
  return units;
}

TEST(Timeline, RunsOnAcrossLoopsAndSendsBFramesEvenly) {
  auto units = units_at_25_fps(4, 4);
  std::swap(units[1].time, units[2].time);
  const Timeline timeline(units);
  for (int slot = 0; slot < 12; ++slot) {
    EXPECT_EQ(timeline.due(slot), slot * 40ms);
    EXPECT_EQ(timeline.slot_after(slot * 40ms), slot + 1);
    EXPECT_EQ(timeline.keyframe_at_or_before(slot), slot / 4 * 4);
  }
  EXPECT_EQ(timeline.display_delay(5), 40ms);
  EXPECT_EQ(timeline.display_delay(6), -40ms);
}

TEST(Timeline, IsStretchedToAGivenLength) {
  const Timeline timeline(units_at_25_fps(4, 4), 200ms);
  EXPECT_EQ(timeline.length(), 200ms);
  for (int slot = 0; slot < 12; ++slot) {
    EXPECT_EQ(timeline.due(slot), slot * 50ms);
    EXPECT_EQ(timeline.display_delay(slot), 0ms);
  }
}

TEST(Timeline, SpreadsCamerasOverScenesKeyframesAndFrames) {
  const Timeline timeline(units_at_25_fps(500, 50));
  for (const int cameras : {50, 260, 1000}) {
    for (const MediaTime period : {MediaTime(20s), MediaTime(2s), MediaTime(40ms)}) {
      std::map<std::int64_t, int> tenths;
      for (int i = 0; i < cameras; ++i) ++tenths[timeline.start_of_camera(i, cameras) % period * 10 / period];
      for (const auto& [tenth, count] : tenths)
        EXPECT_NEAR(count, cameras / 10.0, 2) << cameras << " cameras";
    }
  }
}

}  // namespace
}  // namespace ocelli
