#include "pipeline/engine/frame_policy.h"

#include <gmock/gmock.h>

#include <random>
#include <set>
#include <tuple>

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
  StallDetector stalls{8s};
  FramePolicy policy{statistics, stalls};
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

TEST_F(FramePolicyTest, JpegPicturesThatALowRateLeavesOutAreNoStall) {
  policy.set_fps(0.05);
  for (; sent < 600; ++sent) {
    policy.offer(
        {.format = format, .time = sent * 40ms, .arrival = now(), .keyframe = true, .disposable = true});
    stalls.check(40ms, policy.awaited());
    decode_all();
    ASSERT_FALSE(stalls.lack()) << sent;
    stalls.got_result();
  }
  EXPECT_THAT(analysed, ElementsAre(0, 500));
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

TEST_F(FramePolicyTest, AKeyframeIsWantedOnlyWhileFramesAreLostForWantOfOne) {
  const auto offer = [&](bool keyframe) { return policy.offer({.format = format, .keyframe = keyframe}); };
  for (std::size_t i = 0; i < AccessUnitQueue::max_units; ++i) EXPECT_TRUE(offer(i == 0));
  EXPECT_FALSE(offer(false));
  EXPECT_TRUE(offer(true));
  policy.set_budget({.keyframes_only = true, .cause = Resource::host_cpu});
  EXPECT_TRUE(offer(false));
  policy.set_budget({});
  EXPECT_FALSE(offer(false));
}

TEST_F(FramePolicyTest, ItSaysWhatAPictureWaitsFor) {
  using Lack = StallDetector::Lack;
  EXPECT_EQ(policy.awaited(), Lack::keyframe);
  policy.decoder_opens();
  send(3);
  EXPECT_EQ(policy.awaited(), Lack::decoder);
  decode_all();
  EXPECT_EQ(policy.awaited(), Lack::pictures);
  send(3);
  EXPECT_EQ(policy.awaited(), Lack::decoding_time);
}

// Frames of 40 ms in any order, through a decoder that holds `depth` pictures back.
struct StreamRig : PolicyRig {
  // Its number in display order, counted from 0.
  void feed(int frame, AccessUnit unit = {}) {
    unit.format = format;
    unit.time = frame * 40ms;
    unit.arrival = now();
    ++sent;
    policy.offer(std::move(unit));
    while (policy.next()) {
      const QueuedAccessUnit taken = policy.take();
      decoded.push_back(taken.unit.time / 40ms);
      if (taken.after_gap) give_all_but(0, taken);
      held.insert(taken.unit.time);
      give_all_but(taken.alone ? 0 : depth, taken);
      policy.decoder_finished(now());
    }
  }
  void give_all_but(std::size_t kept, const QueuedAccessUnit& from) {
    while (held.size() > kept) {
      const MediaTime time = held.extract(held.begin()).value();
      const auto frame = policy.select(from, time);
      if (!frame) continue;
      analysed.push_back(time / 40ms);
      frames.push_back(*frame);
    }
  }
  // After frame 0, groups of a P-frame and a pyramid of three B-frames.
  void feed_pyramids(int groups, bool marked) {
    depth = 2;
    feed(0, {.keyframe = true});
    for (int end = 4; end <= 4 * groups; end += 4) {
      feed(end);
      feed(end - 2, {.b_frame = true});
      for (const int back : {3, 1}) feed(end - back, {.disposable = marked, .b_frame = true});
    }
    give_all_but(0, {});
    policy.decoder_flushed();
  }
  void feed_open_group(int keyframe) {
    feed(keyframe, {.keyframe = true});
    feed(keyframe - 1, {.leading = true, .b_frame = true});
    feed(keyframe + 1);
  }
  // Each tenth frame starts a refresh of six.
  void feed_refreshes(int from, int to) {
    for (int frame = from; frame < to; ++frame)
      feed(frame, {.keyframe = frame % 10 == 0, .recovery_frames = frame % 10 == 0 ? 6 : 0});
  }

  std::size_t depth = 0;
  std::set<MediaTime> held;
  std::vector<std::int64_t> decoded;
  std::vector<FrameInfo> frames;
};

struct StreamPolicyTest : ::testing::Test, StreamRig {};

TEST_F(StreamPolicyTest, LeadingPicturesAreLeftOutOnlyWhereTheDecoderStartsAfresh) {
  depth = 1;
  feed_open_group(1);
  feed_open_group(4);
  policy.lost_to_damage();
  feed_open_group(10);
  EXPECT_THAT(decoded, ElementsAre(1, 2, 4, 3, 5, 10, 11));
  EXPECT_THAT(analysed, ElementsAre(1, 2, 3, 4, 5, 10));
  EXPECT_EQ(statistics.frames().skipped, 2U);
}

TEST_F(StreamPolicyTest, PicturesOfAGradualRefreshAreAnalysedOnlyOnceTheyAreWhole) {
  feed_refreshes(0, 12);
  policy.lost_to_damage();
  feed_refreshes(20, 28);
  EXPECT_EQ(decoded.size(), 20U);
  EXPECT_THAT(analysed, ElementsAre(6, 7, 8, 9, 10, 11, 26, 27));
  EXPECT_EQ(frames.front().number, 7);
}

TEST_F(StreamPolicyTest, AnIntraPictureEndsAGradualRefreshAndAnotherRefreshDoesNotProlongIt) {
  feed(0, {.keyframe = true, .recovery_frames = 2});
  feed(1, {.keyframe = true, .recovery_frames = 50});
  feed(2);
  policy.lost_to_damage();
  feed(5, {.keyframe = true, .recovery_frames = 50});
  feed_open_group(7);
  EXPECT_THAT(analysed, ElementsAre(2, 7, 8));
}

TEST_F(StreamPolicyTest, ABFrameShownBeforeTheFirstWholePictureIsNotWhole) {
  depth = 1;
  feed(0, {.keyframe = true, .recovery_frames = 1});
  for (const int frame : {2, 1, 4, 3}) feed(frame, {.b_frame = frame % 2 == 1});
  EXPECT_THAT(analysed, ElementsAre(2, 3));
}

TEST_F(StreamPolicyTest, AtKeyframesOnlyAGradualRefreshIsFollowedToAWholePicture) {
  policy.set_budget({.keyframes_only = true, .cause = Resource::host_cpu});
  feed_refreshes(0, 90);
  EXPECT_THAT(analysed, ElementsAre(6, 36, 66));
  EXPECT_LE(decoded.size(), refreshing_share * 90);
  EXPECT_EQ(statistics.frames().shed, 87U);
}

TEST(StreamPolicy, LeavingDisposablePicturesOutChangesNothingButTheDecoding) {
  const auto outcome = [](const StreamRig& rig) {
    std::vector<std::tuple<std::int64_t, MediaTime, bool>> frames;
    frames.reserve(rig.frames.size());
    for (const FrameInfo& frame : rig.frames)
      frames.emplace_back(frame.number, frame.offset, frame.after_shed);
    return std::tuple(frames, rig.statistics.frames().skipped, rig.statistics.frames().shed,
                      rig.policy.timeline().number());
  };
  for (const auto& [fps, share] :
       {std::pair{1.0, 1.0}, {5, 1}, {7, 1}, {12.5, 1}, {0, 0.3}, {10, 0.5}, {0, 1}}) {
    StreamRig all;
    StreamRig sparing;
    for (StreamRig* rig : {&all, &sparing}) {
      rig->policy.set_fps(fps);
      rig->policy.set_budget({.share = share});
      rig->feed_pyramids(50, rig == &sparing);
    }
    EXPECT_EQ(outcome(sparing), outcome(all)) << fps;
    // The odd frames are the disposable ones.
    const auto odd = [](std::int64_t frame) { return frame % 2 == 1; };
    EXPECT_EQ(std::ranges::count_if(sparing.decoded, odd), std::ranges::count_if(all.analysed, odd)) << fps;
  }
}

TEST_F(StreamPolicyTest, BFramesThatCarryDecodingTimesAreAllDecoded) {
  depth = 1;
  policy.set_fps(1);
  for (int i = 0; i < 20; ++i)
    feed(i, {.keyframe = i == 0, .disposable = i % 2 == 0 && i > 0, .b_frame = i % 2 == 0 && i > 0});
  EXPECT_EQ(decoded.size(), 20U);
}

TEST_F(StreamPolicyTest, AFrameHasTheArrivalOfItsOwnAccessUnit) {
  feed_pyramids(2, false);
  // Frame 4 was the second to arrive, and came out with the seventh.
  EXPECT_EQ(frames.at(4).arrival, Instant(1 * 40ms));
  EXPECT_EQ(frames.at(4).released, Instant(6 * 40ms));
  EXPECT_EQ(frames.at(1).arrival, frames.at(1).released);
}

TEST_F(StreamPolicyTest, APictureThatTheDecoderNeverGivesIsCounted) {
  feed(0, {.keyframe = true});
  depth = 1;
  feed(1);
  held.clear();
  depth = 0;
  feed(2);
  EXPECT_THAT(analysed, ElementsAre(0, 2));
  EXPECT_EQ(statistics.frames().skipped, 1U);
}

TEST_F(StreamPolicyTest, TheStreamIsDescribedAsItIsSeen) {
  feed(0, {.keyframe = true});
  EXPECT_FALSE(statistics.stream().value().b_frames);
  feed_pyramids(50, true);
  EXPECT_TRUE(statistics.stream().value().b_frames);
  EXPECT_NEAR(statistics.disposable_share(), 0.5, 0.01);
}

}  // namespace
}  // namespace ocelli
