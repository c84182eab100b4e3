#include "pipeline/engine/opening_rush.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

struct OpeningRushTest : ::testing::Test {
  // Returns how many are held.
  int open(int cameras, std::chrono::milliseconds apart, bool others_wait = true) {
    int held = 0;
    for (int i = 0; i < cameras; ++i) held += rush.opened(now += apart, others_wait) ? 1 : 0;
    return held;
  }

  OpeningRush rush;
  Instant now{1h};
};

TEST_F(OpeningRushTest, AllButTheFirstWaitUntilTheLastHasItsDecoder) {
  EXPECT_EQ(open(OpeningRush::exempt, 40ms), 0);
  EXPECT_FALSE(rush.disturbs(now));
  EXPECT_EQ(open(100, 40ms), 100);
  EXPECT_TRUE(rush.holds(now + 100ms, 0s));
  EXPECT_FALSE(rush.holds(now + 1s, 0s));
  EXPECT_TRUE(rush.disturbs(now + 1s));
  EXPECT_FALSE(rush.disturbs(now + 7s));
}

TEST_F(OpeningRushTest, ACameraWithABacklogGivesItsNextKeyframeTimeToCome) {
  open(100, 40ms);
  EXPECT_TRUE(rush.holds(now + 2s, 1s));
  EXPECT_FALSE(rush.holds(now + 4s, 3s));
}

TEST_F(OpeningRushTest, NobodyWaitsWhereNoOtherCameraDoes) {
  EXPECT_EQ(open(100, 200ms, false), 0);
  EXPECT_TRUE(rush.disturbs(now));
}

TEST_F(OpeningRushTest, CamerasThatComeNowAndThenAreNoRush) {
  EXPECT_EQ(open(100, 1s), 0);
  EXPECT_FALSE(rush.disturbs(now));
}

}  // namespace
}  // namespace ocelli
