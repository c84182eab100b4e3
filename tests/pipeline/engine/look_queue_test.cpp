#include "pipeline/engine/look_queue.h"

#include <gmock/gmock.h>

#include <random>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

constexpr FrameLayout layout{{64, 64}};
constexpr std::size_t frame_bytes = FrameRing::slot_bytes(layout);

struct Wish {
  int priority = 0;
  bool for_new_track = false;
  int regions = 1;
  bool waits = false;
};

struct LookQueueTest : ::testing::Test {
  static constexpr std::size_t frames_held = 8;
  // Each camera that was answered, and with how many regions.
  using Answers = std::vector<std::pair<int, int>>;

  void ask(int camera, Wish wish = {}) {
    LookOrder order{.request = {.for_new_track = wish.for_new_track},
                    .pixels = ring.acquire(layout),
                    .priority = wish.priority,
                    .waits = wish.waits,
                    .answer = [this, camera](const std::vector<LookAnswer::Region>& regions) {
                      answered.emplace_back(camera, regions.size());
                    }};
    for (int i = 0; i < wish.regions; ++i) order.request.regions.push_back({i, 0, 8, 8});
    queue.add(lane(camera), std::move(order), now, ended);
  }
  const std::shared_ptr<LookQueue::Lane>& lane(int camera) {
    return lanes.try_emplace(camera, std::make_shared<LookQueue::Lane>()).first->second;
  }
  Answers answers() {
    for (const auto& entry : std::exchange(ended, {})) entry->order.answer(entry->regions);
    return std::exchange(answered, {});
  }
  Answers serve(std::size_t looks) {
    queue.expire(now, ended);
    for (const auto& look : queue.take(looks, true, now)) queue.finish(look, std::vector<Detection>{}, ended);
    return answers();
  }

  std::vector<std::uint8_t> block = std::vector<std::uint8_t>(32 * frame_bytes);
  FrameRing ring{block, Memory::host};
  LookQueue queue{{frames_held * frame_bytes, 0}};
  std::map<int, std::shared_ptr<LookQueue::Lane>> lanes;
  LookQueue::Ended ended;
  Answers answered;
  Instant now;
};

TEST_F(LookQueueTest, NewTracksGoFirstAndThenHigherPriorities) {
  ask(1, {.priority = 0});
  ask(2, {.priority = 9});
  ask(3, {.priority = -5, .for_new_track = true});
  ask(4, {.priority = 1, .for_new_track = true});
  EXPECT_THAT(serve(4), ElementsAre(Pair(4, 1), Pair(3, 1), Pair(2, 1), Pair(1, 1)));
}

TEST_F(LookQueueTest, EqualCamerasGetEqualSharesOfAnOverload) {
  constexpr int cameras = 6;
  for (int camera = 0; camera < cameras; ++camera) ask(camera);
  for (int step = 0; step < 600; ++step) {
    now += 100ms;
    for (const auto& [camera, regions] : serve(1)) ask(camera);
  }
  for (int camera = 0; camera < cameras; ++camera) {
    EXPECT_NEAR(static_cast<double>(lane(camera)->counters.made), 100, 1);
    EXPECT_GT(lane(camera)->counters.missed, 0U);
  }
}

TEST_F(LookQueueTest, ACameraWithEndlessNewTracksLeavesLooksForOthers) {
  ask(1, {.priority = 1});
  for (int i = 0; i < LookQueue::max_urgent_in_a_row; ++i) {
    ask(2, {.for_new_track = true});
    ASSERT_THAT(serve(1), ElementsAre(Pair(2, 1)));
  }
  ask(2, {.for_new_track = true});
  EXPECT_THAT(serve(1), ElementsAre(Pair(1, 1)));
}

TEST_F(LookQueueTest, AnOrderThatWaitsTooLongIsMissedAndGivesBackItsFrame) {
  ask(1, {.regions = 3});
  now += LookQueue::patience - 1ms;
  EXPECT_THAT(serve(0), IsEmpty());
  now += 1ms;
  EXPECT_THAT(serve(4), ElementsAre(Pair(1, 0)));
  EXPECT_EQ(lane(1)->counters.missed, 3U);
  EXPECT_EQ(ring.used_bytes(), 0U);
}

TEST_F(LookQueueTest, ShortOfTimeEachGetsItsFirstRegionButNoneForALowerPriority) {
  ask(1, {.priority = 1, .regions = 3});
  ask(2, {.regions = 3});
  ask(3, {.regions = 3});
  now += LookQueue::patience / 2;
  EXPECT_THAT(serve(9), ElementsAre(Pair(1, 3), Pair(2, 1), Pair(3, 1)));
  EXPECT_EQ(queue.counters().made, 5U);
  EXPECT_EQ(queue.counters().missed, 4U);
}

TEST_F(LookQueueTest, AnOrderThatSpansBatchesIsAnsweredOnceAndFinishedWithoutCredit) {
  ask(1, {.regions = 2});
  ask(2);
  EXPECT_THAT(serve(1), IsEmpty());
  const auto rest = queue.take(4, false, now);
  ASSERT_EQ(rest.size(), 1U);
  EXPECT_EQ(rest[0].job().region, (Box{1, 0, 8, 8}));
  queue.finish(rest[0], std::vector<Detection>{}, ended);
  EXPECT_THAT(answers(), ElementsAre(Pair(1, 2)));
}

TEST_F(LookQueueTest, PastItsShareOfTheRingTheLastInLineIsMissed) {
  for (std::size_t i = 0; i < frames_held; ++i) ask(static_cast<int>(i), {.priority = i == 3 ? 0 : 1});
  ask(20, {.priority = -1});
  EXPECT_THAT(answers(), ElementsAre(Pair(20, 0)));
  ask(21, {.priority = -1, .for_new_track = true});
  EXPECT_THAT(answers(), ElementsAre(Pair(3, 0)));
  EXPECT_EQ(ring.used_bytes(), frames_held * frame_bytes);
  EXPECT_FALSE(queue.miss_last(Memory::device, ended));
}

TEST_F(LookQueueTest, ASourceThatWaitsMissesNothing) {
  for (std::size_t i = 0; i < frames_held; ++i) ask(static_cast<int>(i));
  ask(20, {.regions = 4, .waits = true});
  now += 1h;
  EXPECT_THAT(serve(4), ::testing::Contains(Pair(20, 4)));
}

TEST_F(LookQueueTest, WhatIsWithdrawnIsAnsweredAndNotCounted) {
  ask(1);
  queue.withdraw(*lane(1), ended);
  queue.withdraw(*lane(1), ended);
  EXPECT_THAT(answers(), ElementsAre(Pair(1, 0)));
  EXPECT_EQ(queue.counters().missed, 0U);
}

TEST_F(LookQueueTest, WhateverHappensEachOrderIsAnsweredOnceAndEachLookCounted) {
  std::mt19937 random(7);
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  std::map<int, bool> open;
  std::vector<LookQueue::Look> under_way;
  std::uint64_t asked = 0;
  const auto settle = [&] {
    for (const auto& [camera, regions] : answers()) ASSERT_TRUE(std::exchange(open[camera], false));
  };
  const auto finish = [&] {
    for (const auto& look : std::exchange(under_way, {}))
      queue.finish(look, below(10) > 0 ? std::optional(std::vector<Detection>{}) : std::nullopt, ended);
  };
  for (int step = 0; step < 5000; ++step) {
    now += below(20) * 1ms;
    if (const int camera = below(20); !std::exchange(open[camera], true)) {
      const Wish wish{below(3), below(4) == 0, 1 + below(4)};
      asked += wish.regions;
      ask(camera, wish);
    }
    queue.expire(now, ended);
    if (below(2) == 0) finish();
    if (under_way.empty()) under_way = queue.take(below(4), below(2) == 0, now);
    settle();
    ASSERT_LE(ring.used_bytes(), frames_held * frame_bytes);
  }
  finish();
  serve(1000);
  EXPECT_EQ(queue.counters().made + queue.counters().missed, asked);
  EXPECT_EQ(queue.waiting_looks(), 0U);
  EXPECT_EQ(ring.used_bytes(), 0U);
}

}  // namespace
}  // namespace ocelli
