#include "pipeline/engine/frame_selector.h"

#include <gmock/gmock.h>

#include <random>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

std::vector<std::int64_t> offsets_ms(const std::vector<MediaTime>& times) {
  FrameSelector selector;
  std::vector<std::int64_t> offsets;
  for (const MediaTime time : times) offsets.push_back(selector.next(time, 0).offset / 1ms);
  return offsets;
}

int count_wanted(double source_fps, double fps, int frames, MediaTime jitter = {}) {
  FrameSelector selector;
  std::mt19937 random(1);
  std::uniform_int_distribution<std::int64_t> error(-jitter.count(), jitter.count());
  int wanted = 0;
  for (int i = 0; i < frames; ++i) {
    const auto time = std::chrono::round<MediaTime>(Seconds(i / source_fps)) + MediaTime(error(random));
    wanted += selector.next(time, fps).wanted ? 1 : 0;
  }
  return wanted;
}

TEST(FrameSelector, JumpsInEitherDirectionBecomeOneUsualStep) {
  EXPECT_THAT(offsets_ms({5h, 5h + 100ms, 200ms, 300ms, 9h, 9h + 100ms, 9h + 100ms}),
              ElementsAre(0, 100, 200, 300, 400, 500, 600));
}

TEST(FrameSelector, LostFramesKeepTheirTime) {
  EXPECT_THAT(offsets_ms({0ms, 40ms, 2s}), ElementsAre(0, 40, 2000));
}

TEST(FrameSelector, ANewConnectionGoesOnAfterThePause) {
  FrameSelector selector;
  selector.next(7s, 0);
  selector.resume_after(1min);
  const auto choice = selector.next(0s, 0);
  EXPECT_EQ(choice.offset, 1min);
  EXPECT_EQ(choice.number, 2);
}

TEST(FrameSelector, KeepsToTheRateAskedFor) {
  EXPECT_EQ(count_wanted(25, 5, 500), 100);
  EXPECT_NEAR(count_wanted(25, 10, 500), 200, 1);
  EXPECT_NEAR(count_wanted(30, 25, 600), 500, 1);
  EXPECT_NEAR(count_wanted(25, 0.2, 500), 4, 1);
}

TEST(FrameSelector, SkipsNothingAtOrAboveTheSourcesRateDespiteJitter) {
  EXPECT_EQ(count_wanted(25, 25, 500, 5ms), 500);
  EXPECT_EQ(count_wanted(25, 60, 500), 500);
}

TEST(FrameSelector, ARaisedRateTakesEffectAtOnce) {
  FrameSelector selector;
  ASSERT_TRUE(selector.next(0ms, 0.01).wanted);
  int wanted = 0;
  for (int i = 1; i <= 25; ++i) wanted += selector.next(i * 40ms, 5).wanted ? 1 : 0;
  EXPECT_GE(wanted, 4);
}

}  // namespace
}  // namespace ocelli
