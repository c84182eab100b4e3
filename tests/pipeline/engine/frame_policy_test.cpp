#include "pipeline/engine/frame_policy.h"

#include <gmock/gmock.h>

#include <random>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;

// A stream of 25 frames a second, of which each tenth is a keyframe.
struct PolicyRig {
  Instant now() const { return Instant(sent * 40ms); }
  void send(int frames) {
    for (; frames > 0; --frames, ++sent)
      policy.offer({.format = format, .time = sent * 40ms, .arrival = now(), .keyframe = sent % 10 == 0});
  }
  void decode_one() {
    const QueuedAccessUnit taken = policy.take();
    if (policy.select(taken, taken.unit.time)) analysed.push_back(taken.unit.time / 40ms);
    policy.decoder_finished(now());
  }
  void decode_all() {
    while (policy.next()) decode_one();
  }
  void play(int frames) {
    for (; frames > 0; --frames) {
      send(1);
      decode_all();
    }
  }
  std::uint64_t dropped(DropReason reason) const {
    return statistics.frames().dropped.at(static_cast<std::size_t>(reason));
  }

  std::shared_ptr<const StreamFormat> format = std::make_shared<StreamFormat>();
  CameraStatistics statistics{20s, 200ms};
  AnalysisWatch watch{8s};
  FramePolicy policy{statistics, watch};
  int sent = 0;
  std::vector<std::int64_t> analysed;  // counted from 0 among those sent
};

struct FramePolicyTest : ::testing::Test, PolicyRig {};

int count_wanted(double source_fps, double fps, int frames, MediaTime jitter = {}) {
  PolicyRig rig;
  rig.policy.set_fps(fps);
  std::mt19937 random(1);
  std::uniform_int_distribution<std::int64_t> error(-jitter.count(), jitter.count());
  int wanted = 0;
  for (int i = 0; i < frames; ++i) {
    const auto time = std::chrono::round<MediaTime>(Seconds(i / source_fps)) + MediaTime(error(random));
    wanted += rig.policy.select({}, time) ? 1 : 0;
  }
  return wanted;
}

TEST_F(FramePolicyTest, KeepsToTheRateAskedFor) {
  EXPECT_EQ(count_wanted(25, 5, 500), 100);
  EXPECT_NEAR(count_wanted(25, 10, 500), 200, 1);
  EXPECT_NEAR(count_wanted(30, 25, 600), 500, 1);
  EXPECT_NEAR(count_wanted(25, 0.2, 500), 4, 1);
}

TEST_F(FramePolicyTest, SkipsNothingAtOrAboveTheSourcesRateDespiteJitter) {
  EXPECT_EQ(count_wanted(25, 25, 500, 5ms), 500);
  EXPECT_EQ(count_wanted(25, 60, 500), 500);
}

TEST_F(FramePolicyTest, ARaisedRateTakesEffectAtOnce) {
  policy.set_fps(0.01);
  play(1);
  ASSERT_EQ(analysed.size(), 1U);
  policy.set_fps(5);
  play(25);
  EXPECT_GE(analysed.size(), 5U);
}

TEST_F(FramePolicyTest, AReducedRateShedsEvenly) {
  policy.set_budget({.share = 0.25, .cause = Resource::gpu_time});
  play(12);
  EXPECT_THAT(analysed, ElementsAre(3, 7, 11));
  EXPECT_EQ(statistics.frames().shed, 9U);
}

TEST_F(FramePolicyTest, AtKeyframesOnlyTheBacklogGoesAndAllFramesReturnAtAKeyframe) {
  send(5);
  policy.set_budget({.keyframes_only = true, .cause = Resource::decoder_throughput});
  EXPECT_EQ(policy.next(), nullptr);
  play(50);
  policy.set_budget({});
  play(7);
  EXPECT_THAT(analysed, ElementsAre(10, 30, 50, 60, 61));
  EXPECT_EQ(statistics.frames().shed, 57U);
}

TEST_F(FramePolicyTest, ADecoderThatCatchesUpGivesOnlyItsLatestPictureAndDropsNothing) {
  policy.decoder_opens();
  send(85);
  decode_all();
  EXPECT_THAT(analysed, ElementsAre(84));
  EXPECT_EQ(statistics.frames().skipped, 84U);
  EXPECT_THAT(statistics.frames().dropped, Each(0U));
  EXPECT_FALSE(policy.catching_up());
}

TEST_F(FramePolicyTest, ADecoderThatNeverCatchesUpIsBehind) {
  policy.decoder_opens();
  send(2);
  decode_one();
  send(FramePolicy::longest_catch_up / 40ms);
  EXPECT_THAT(statistics.frames().dropped, Each(0U));
  send(AccessUnitQueue::max_units + 1);
  EXPECT_GT(dropped(DropReason::decode_queue), 0U);
}

TEST_F(FramePolicyTest, DamageCostsTheFramesUpToTheNextKeyframe) {
  send(12);
  policy.take();
  policy.decoder_met_damage();
  decode_all();
  EXPECT_THAT(analysed, ElementsAre(10, 11));
  EXPECT_EQ(dropped(DropReason::damaged), 10U);
}

TEST_F(FramePolicyTest, AfterADecoderFailsNothingIsDecodedOrDroppedUntilTheRetry) {
  send(5);
  policy.decoder_failed(now());
  play(FramePolicy::retry_interval / 40ms + 6);
  EXPECT_THAT(analysed, ElementsAre(260));
  EXPECT_THAT(statistics.frames().dropped, Each(0U));
}

TEST_F(FramePolicyTest, PicturesOfAnEarlierConnectionAreSkipped) {
  send(10);
  policy.end_connection();
  play(1);
  EXPECT_THAT(analysed, ElementsAre(10));
  EXPECT_EQ(policy.timeline().number(), 1);
}

}  // namespace
}  // namespace ocelli
