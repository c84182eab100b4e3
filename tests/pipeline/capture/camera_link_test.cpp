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

  void receive(bool keyframe) {
    link.on_access_unit({.format = std::make_shared<StreamFormat>(), .arrival = now, .keyframe = keyframe},
                        false);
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
  CameraLink link{{"clip.mp4"}, {.keyframe_timeout = 60s}, logins, recorder};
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

TEST_F(CameraLinkTest, WaitingForAKeyframeIsNoStallForAMinute) {
  for (int i = 0; i < 12; ++i) {
    receive(false);
    pass(5s);
  }
  EXPECT_TRUE(recorder.record().states.empty());
  pass(1s);
  EXPECT_EQ(recorder.record().reason, "no whole keyframe for 60 s");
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

}  // namespace
}  // namespace ocelli
