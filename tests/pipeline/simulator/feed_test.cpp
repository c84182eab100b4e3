#include "pipeline/simulator/feed.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

struct FeedTest : ::testing::Test, FeedSink {
  static std::vector<AccessUnit> two_groups_of_five() {
    std::vector<AccessUnit> units(10);
    for (int i = 0; i < 10; ++i) units[i] = {.time = i * 40ms, .keyframe = i % 5 == 0};
    return units;
  }

  std::optional<Instant> waiting_since() override { return stuck_since; }
  void send(const AccessUnit& unit, MediaTime time, Instant due) override {
    frames.push_back(unit.time / 40ms);
    EXPECT_EQ(origin + time, due);
  }
  void advance(int count) {
    while (count-- > 0) feed.advance(feed.due());
  }

  const Instant origin = Instant() + 1h;
  const Timeline timeline{two_groups_of_five()};
  Lateness lateness{20s};
  SimulatedFeed feed{timeline, origin, origin + 100ms, *this, lateness};
  std::optional<Instant> stuck_since;
  std::vector<std::int64_t> frames;
};

TEST_F(FeedTest, StartsWithAKeyframeAndJoinsTheCameraAtItsNext) {
  advance(9);
  EXPECT_EQ(frames, (std::vector<std::int64_t>{0, 1, 5, 6, 7, 8, 9, 0, 1}));
}

TEST_F(FeedTest, AClientTwoSecondsBehindLosesFramesUpToAKeyframe) {
  stuck_since = feed.due();
  advance(53);
  EXPECT_EQ(frames.size(), 51U);
  EXPECT_EQ(lateness.status(feed.due()).lateness_max, 2080ms);

  stuck_since.reset();
  frames.clear();
  advance(6);
  EXPECT_EQ(frames, (std::vector<std::int64_t>{0, 1}));
  EXPECT_EQ(lateness.status(feed.due()).dropped, 6U);
}

}  // namespace
}  // namespace ocelli
