#include "pipeline/engine/stall_detector.h"

#include <gtest/gtest.h>

#include <functional>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Lack = StallDetector::Lack;

struct StallDetectorTest : ::testing::Test {
  // In steps of half a second, of which `step` gets the number. Returns how often the finding changed.
  int run(Seconds length, const std::function<void(int)>& step) {
    int changes = 0;
    for (int i = 0; i < length / 500ms; ++i) {
      const auto before = stalls.lack();
      step(i);
      stalls.check(500ms, Lack::keyframe);
      changes += stalls.lack() != before ? 1 : 0;
    }
    return changes;
  }
  void analyse() {
    stalls.needs_picture();
    stalls.got_picture();
    stalls.needs_result();
    stalls.got_result();
  }
  void lose(int frames) {
    for (; frames > 0; --frames) stalls.needs_picture();
  }

  StallDetector stalls{8s};
};

TEST_F(StallDetectorTest, VideoWithoutPicturesIsAFaultUntilFramesFlowAgain) {
  EXPECT_EQ(run(7500ms, [&](int) { lose(12); }), 0);
  run(500ms, [&](int) { lose(12); });
  EXPECT_EQ(stalls.lack(), Lack::keyframe);
  run(500ms, [&](int) { stalls.met_damage(); });
  EXPECT_EQ(stalls.lack(), Lack::whole_video);
  run(1s, [&](int) { analyse(); });
  EXPECT_EQ(stalls.lack(), std::nullopt);
}

TEST_F(StallDetectorTest, ShortGapsAreNoFault) {
  EXPECT_EQ(run(60s, [&](int i) { i % 12 == 0 ? analyse() : lose(12); }), 0);
}

TEST_F(StallDetectorTest, ACameraOfWhichOnlyRareKeyframesGetThroughDoesNotFlap) {
  const auto step = [&](int i) {
    if (i % 20 == 0) analyse();
    lose(12);
  };
  EXPECT_EQ(run(60s, step), 1);
}

TEST_F(StallDetectorTest, ASlowCameraWhoseDecoderReordersIsNoFault) {
  const auto step = [&](int i) {
    if (i % 10 != 0) return;
    if (i < 20) return stalls.needs_picture();
    analyse();
  };
  EXPECT_EQ(run(60s, step), 0);
}

TEST_F(StallDetectorTest, OneDroppedFrameAtALowRateIsNoFault) {
  stalls.needs_result();
  EXPECT_EQ(run(60s, [&](int) { stalls.got_picture(); }), 0);
}

TEST_F(StallDetectorTest, PicturesWithoutResultsAreAFault) {
  const auto step = [&](int) {
    stalls.got_picture();
    stalls.needs_result();
  };
  EXPECT_EQ(run(20s, step), 1);
  EXPECT_EQ(stalls.lack(), Lack::results);
}

}  // namespace
}  // namespace ocelli
