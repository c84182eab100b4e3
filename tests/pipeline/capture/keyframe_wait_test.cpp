#include "pipeline/capture/keyframe_wait.h"

#include <gmock/gmock.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using enum KeyframeWait::Step;

struct KeyframeWaitTest : ::testing::Test {
  void connect_at_keyframe() {
    wait.begin(now);
    wait.hear_keyframe(now, true);
  }

  // In seconds from now, within `limit`; -1 for never.
  int time_to_reconnect(int limit = 1000) {
    for (int second = 0; second <= limit; ++second, now += 1s) {
      const auto step = wait.next_step(now);
      if (step == reconnect) return second;
      asked += step == ask ? 1 : 0;
    }
    return -1;
  }

  KeyframeWait wait{4s};
  Instant now = Instant{} + 1h;
  int asked = 0;
};

TEST_F(KeyframeWaitTest, ALossIsAnsweredByAskingAndThenByReconnecting) {
  connect_at_keyframe();
  EXPECT_EQ(time_to_reconnect(), -1);
  EXPECT_EQ(asked, 0);
  wait.lose(now);
  EXPECT_EQ(time_to_reconnect(), 4);
  EXPECT_EQ(asked, 4);
}

TEST_F(KeyframeWaitTest, ACameraWhoseConnectionsBeginAnywhereIsOnlyAsked) {
  wait.begin(now);
  EXPECT_EQ(time_to_reconnect(70), -1);
  wait.hear_keyframe(now, true);
  wait.lose(now);
  EXPECT_EQ(time_to_reconnect(), -1);
  EXPECT_NEAR(asked, 1070 / 5.0, 10);
}

TEST_F(KeyframeWaitTest, OneReconnectionThatBringsNoKeyframeIsTheLast) {
  connect_at_keyframe();
  wait.lose(now);
  ASSERT_EQ(time_to_reconnect(), 4);
  wait.begin(now);
  EXPECT_EQ(time_to_reconnect(), -1);
}

TEST_F(KeyframeWaitTest, ADamagedFirstKeyframeIsFetchedAgain) {
  wait.begin(now);
  wait.lose(now);
  wait.hear_keyframe(now, false);
  EXPECT_EQ(time_to_reconnect(), 4);
}

TEST_F(KeyframeWaitTest, AKeyframeThatIsNearlyDueIsAwaited) {
  connect_at_keyframe();
  wait.hear_keyframe(now += 8s, true);
  wait.lose(now += 1s);
  EXPECT_EQ(time_to_reconnect(7), -1);
}

TEST_F(KeyframeWaitTest, KeyframesThatComeOftenButDamagedAreNoReasonToReconnect) {
  connect_at_keyframe();
  for (int i = 0; i < 100; ++i) {
    wait.lose(now);
    wait.hear_keyframe(now, false);
    ASSERT_EQ(time_to_reconnect(1), -1);
  }
}

TEST_F(KeyframeWaitTest, OnALossyLinkReconnectionsGrowRareUntilItMends) {
  for (const int expected : {4, 10, 20, 40, 80, 160, 160}) {
    connect_at_keyframe();
    wait.lose(now);
    EXPECT_EQ(time_to_reconnect(), expected);
  }
  connect_at_keyframe();
  wait.lose(now += 30s);
  EXPECT_EQ(time_to_reconnect(), 4);
}

}  // namespace
}  // namespace ocelli
