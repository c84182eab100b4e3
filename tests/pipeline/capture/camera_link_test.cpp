#include "pipeline/capture/camera_link.h"

#include <gtest/gtest.h>

#include "tests/pipeline/capture/recorder.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using enum CameraState;
using Chore = CameraLink::Chore;

// The test plays the connection, and the supervisor's clock.
struct CameraLinkTest : ::testing::Test {
  CameraLinkTest() { link.next_chore(now, true); }

  void receive(bool keyframe, bool after_gap = false) {
    link.on_access_unit({.format = std::make_shared<StreamFormat>(), .arrival = now, .keyframe = keyframe},
                        after_gap);
  }
  void pass(std::chrono::seconds time) { link.next_chore(now += time, false); }

  // Ends the attempt, and returns how long the next is in coming.
  Seconds time_to_retry() {
    link.perform(Chore::disconnect);
    const Instant from = now;
    while (link.next_chore(now, true) != Chore::connect) now += 10ms;
    return now - from;
  }

  testing::Recorder recorder;
  LoginLimiter logins;
  CameraLink link{{"clip.mp4"}, {}, logins, recorder};
  Instant now = std::chrono::steady_clock::now();
};

TEST_F(CameraLinkTest, SilenceIsAStall) {
  receive(true);
  pass(5s);
  EXPECT_EQ(recorder.record().states, std::vector{streaming});
  pass(2s);
  EXPECT_EQ(recorder.record().states, (std::vector{streaming, stalled}));
  EXPECT_EQ(recorder.record().reason, "no video for 6 s");
}

TEST_F(CameraLinkTest, AKeyframeIsAwaitedForTenMinutes) {
  link.on_stage(SessionStage::receiving);
  for (int i = 0; i < 119; ++i) {
    receive(false);
    pass(5s);
  }
  EXPECT_EQ(recorder.record().states, std::vector{connecting});
  EXPECT_EQ(recorder.record().reason, "waiting for a keyframe");
  receive(false);
  pass(6s);
  EXPECT_EQ(link.failure().value().reason, "no whole keyframe for 600 s");
}

TEST_F(CameraLinkTest, ALongWaitForAKeyframeAfterALossIsAStallThatKeepsTheConnection) {
  receive(true);
  receive(false, true);
  for (int second = 1; second <= 100; ++second) {
    now += 1s;
    receive(false);
    ASSERT_EQ(link.next_chore(now, false), Chore::none);
    ASSERT_EQ(recorder.record().states.back(), second <= 4 ? streaming : stalled) << second;
  }
  EXPECT_EQ(recorder.record().reason, "waiting for a keyframe");
  receive(true);
  EXPECT_EQ(recorder.record().states, (std::vector{streaming, stalled, streaming}));
}

TEST_F(CameraLinkTest, ARefusedLoginIsNotRetriedForAQuarterOfAnHour) {
  link.on_failure({auth_failed, "refused"});
  EXPECT_GE(time_to_retry(), 0.75 * 15min);
}

TEST_F(CameraLinkTest, RetriesBackOffToALimitAndReportOnce) {
  for (const double expected : {1, 2, 4, 8, 15, 15}) {
    pass(7s);
    EXPECT_NEAR(time_to_retry().count(), expected, expected / 4 + 0.02);
  }
  EXPECT_EQ(recorder.record().states, std::vector{stalled});

  pass(5s);
  receive(true);
  pass(20s);
  EXPECT_NEAR(time_to_retry().count(), 1, 0.27);
}

TEST_F(CameraLinkTest, EveryFifthSilentSessionIsWaitedOutInCaseTheCameraIsSlowToStart) {
  std::vector<int> seconds;
  for (int session = 0; session < 6; ++session) {
    link.on_stage(SessionStage::playing);
    link.perform(Chore::none);
    int waited = 1;
    while (link.next_chore(now += 1s, false) != Chore::disconnect) ++waited;
    seconds.push_back(waited);
    time_to_retry();
  }
  EXPECT_EQ(seconds, (std::vector{7, 7, 7, 7, 25, 7}));
}

}  // namespace
}  // namespace ocelli
