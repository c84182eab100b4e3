#include "pipeline/engine/analysis_watch.h"

#include <gtest/gtest.h>

#include <functional>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Lack = AnalysisWatch::Lack;

struct AnalysisWatchTest : ::testing::Test {
  // In steps of half a second, of which `step` gets the number. Returns how often the finding changed.
  int run(Seconds length, const std::function<void(int)>& step) {
    int changes = 0;
    for (int i = 0; i < length / 500ms; ++i) {
      const auto before = watch.lack();
      step(i);
      watch.check(500ms, Lack::keyframe);
      changes += watch.lack() != before ? 1 : 0;
    }
    return changes;
  }
  void analyse() {
    watch.needs_picture();
    watch.got_picture();
    watch.needs_result();
    watch.got_result();
  }
  void lose(int frames) {
    for (; frames > 0; --frames) watch.needs_picture();
  }

  AnalysisWatch watch{8s};
};

TEST_F(AnalysisWatchTest, VideoWithoutPicturesIsAFaultUntilFramesFlowAgain) {
  EXPECT_EQ(run(7500ms, [&](int) { lose(12); }), 0);
  run(500ms, [&](int) { lose(12); });
  EXPECT_EQ(watch.lack(), Lack::keyframe);
  run(500ms, [&](int) { watch.met_damage(); });
  EXPECT_EQ(watch.lack(), Lack::whole_video);
  run(1s, [&](int) { analyse(); });
  EXPECT_EQ(watch.lack(), std::nullopt);
}

TEST_F(AnalysisWatchTest, ShortGapsAreNoFault) {
  EXPECT_EQ(run(60s, [&](int i) { i % 12 == 0 ? analyse() : lose(12); }), 0);
}

TEST_F(AnalysisWatchTest, ACameraOfWhichOnlyRareKeyframesGetThroughDoesNotFlap) {
  const auto step = [&](int i) {
    if (i % 20 == 0) analyse();
    lose(12);
  };
  EXPECT_EQ(run(60s, step), 1);
}

TEST_F(AnalysisWatchTest, ASlowCameraWhoseDecoderReordersIsNoFault) {
  const auto step = [&](int i) {
    if (i % 10 != 0) return;
    if (i < 20) return watch.needs_picture();
    analyse();
  };
  EXPECT_EQ(run(60s, step), 0);
}

TEST_F(AnalysisWatchTest, OneDroppedFrameAtALowRateIsNoFault) {
  watch.needs_result();
  EXPECT_EQ(run(60s, [&](int) { watch.got_picture(); }), 0);
}

TEST_F(AnalysisWatchTest, PicturesWithoutResultsAreAFault) {
  const auto step = [&](int) {
    watch.got_picture();
    watch.needs_result();
  };
  EXPECT_EQ(run(20s, step), 1);
  EXPECT_EQ(watch.lack(), Lack::results);
}

}  // namespace
}  // namespace ocelli
