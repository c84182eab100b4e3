#include "pipeline/engine/look_scheduler.h"

#include <gmock/gmock.h>

#include <future>

#include "tests/pipeline/engine/pretend_detector.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/eventually.h"

namespace ocelli {
namespace {

using testing::eventually;
using Regions = std::vector<LookAnswer::Region>;

struct LookSchedulerTest : ::testing::Test {
  LookSchedulerTest() { device.given_detector = &detector; }
  ~LookSchedulerTest() override { detector.detecting.set(false); }

  // With `waits`, no test depends on how soon a thread gets to run.
  std::future<Regions> ask(std::vector<Box> regions, bool waits = true) {
    if (!scheduler) scheduler.emplace(device, 0, [this](const Error&) { ++failures; });
    const auto promise = std::make_shared<std::promise<Regions>>();
    lane = std::make_shared<LookQueue::Lane>();
    scheduler->submit(lane, {.request = {std::move(regions)},
                             .pixels = ring().acquire({{64, 64}}),
                             .waits = waits,
                             .answer = [promise](Regions found) { promise->set_value(std::move(found)); }});
    return promise->get_future();
  }
  // It is inside the detector, and stays there.
  std::future<Regions> hold_one() {
    detector.detecting.set(true);
    const int before = detector.detecting.held();
    auto answer = ask({box});
    EXPECT_TRUE(eventually([&] { return detector.detecting.held() > before; }));
    return answer;
  }
  // Asks again while the order is missed before it reaches the detector.
  void ask_until(const std::function<bool()>& done) {
    EXPECT_TRUE(eventually([&] {
      ask({box}, false).wait();
      return done();
    }));
  }
  FrameRing& ring() { return device.ring(Memory::host); }

  const Box box{1, 2, 8, 8};
  testing::PretendDetector detector;
  testing::WatchedDevice device;
  std::atomic<int> failures = 0;
  LookScheduler::Lane lane;
  std::optional<LookScheduler> scheduler;
};

TEST_F(LookSchedulerTest, CamerasShareABatchAndEachGetsItsOwnDetections) {
  detector.claimed.batch = 4;
  std::vector<std::size_t> batches;
  detector.before_detect = [&](std::span<const LookJob> jobs) { batches.push_back(jobs.size()); };
  auto first = hold_one();
  auto second = ask({{0, 0, 4, 4}, {1, 0, 4, 4}, {2, 0, 4, 4}});
  auto third = ask({{3, 0, 4, 4}, {4, 0, 4, 4}});
  detector.detecting.set(false);
  EXPECT_EQ(second.get().size(), 3U);
  const Regions regions = third.get();
  ASSERT_EQ(regions.size(), 2U);
  EXPECT_EQ(regions[1].box, (Box{4, 0, 4, 4}));
  EXPECT_EQ(regions[1].detections.at(0).box, regions[1].box);
  EXPECT_THAT(batches, ::testing::ElementsAre(1, 4, 1));
  EXPECT_EQ(scheduler->counters(lane).made, 2U);
  EXPECT_NEAR(scheduler->totals().busy / detector.per_look, 6, 1e-6);
  EXPECT_EQ(ring().used_bytes(), 0U);
}

TEST_F(LookSchedulerTest, AsManyCallsAreMadeAtOnceAsTheDetectorAsksFor) {
  detector.claimed.in_flight = 3;
  for (int i = 0; i < 3; ++i) hold_one();
  EXPECT_EQ(detector.detecting.held(), 3);
}

TEST_F(LookSchedulerTest, ALoneLookDoesNotWaitForAFullBatch) {
  detector.claimed.batch = 32;
  ask_until([&] { return detector.looks > 0; });
}

TEST_F(LookSchedulerTest, ASpentAllowanceMissesLooks) {
  detector.per_look = std::chrono::hours(1);
  ask({box}).wait();
  EXPECT_TRUE(ask({box}, false).get().empty());
  EXPECT_EQ(scheduler->counters(lane).missed, 1U);
  EXPECT_EQ(detector.looks, 1);
}

TEST_F(LookSchedulerTest, ADetectorThatHangsKeepsNoOtherOrderWaiting) {
  hold_one();
  auto answer = ask({box}, false);
  EXPECT_TRUE(eventually([&] {
    scheduler->allow(1);
    return scheduler->counters(lane).missed == 1;
  }));
  EXPECT_TRUE(answer.get().empty());
}

TEST_F(LookSchedulerTest, AFrameThatNeedsRoomTakesThatOfAWaitingLook) {
  hold_one();
  const std::size_t one = ring().used_bytes();
  auto answer = ask({box}, false);
  EXPECT_TRUE(scheduler->make_room(Memory::host));
  EXPECT_EQ(ring().used_bytes(), one);
  EXPECT_TRUE(answer.get().empty());
  EXPECT_FALSE(scheduler->make_room(Memory::host));
}

TEST_F(LookSchedulerTest, OnlyALostDeviceOrAWaitingSourceMakesAFailureFatal) {
  std::atomic<ErrorCode> code = ErrorCode::resource_exhausted;
  std::atomic<int> calls = 0;
  detector.before_detect = [&](auto) {
    ++calls;
    throw Error(code, "no look");
  };
  ask_until([&] { return calls > 0; });
  EXPECT_EQ(failures, 0);
  EXPECT_EQ(scheduler->counters(lane).missed, 1U);
  EXPECT_TRUE(ask({box}).get().empty());
  EXPECT_EQ(failures, 1);
  code = ErrorCode::device_failed;
  ask_until([&] { return failures == 2; });
}

TEST_F(LookSchedulerTest, StoppingAnswersEveryOrder) {
  auto under_way = hold_one();
  auto waiting = ask({box}, false);
  auto stopped = std::async(std::launch::async, [&] { scheduler->stop(); });
  EXPECT_TRUE(waiting.get().empty());
  detector.detecting.set(false);
  stopped.get();
  EXPECT_EQ(under_way.get().size(), 1U);
  EXPECT_TRUE(ask({box}).get().empty());
  EXPECT_EQ(ring().used_bytes(), 0U);
}

}  // namespace
}  // namespace ocelli
