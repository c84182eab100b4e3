#include "pipeline/engine/batch_scheduler.h"

#include <gmock/gmock.h>

#include <future>
#include <map>

#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/eventually.h"

namespace ocelli {
namespace {

using ::testing::ElementsAre;
using testing::eventually;

struct BatchSchedulerTest : ::testing::Test {
  struct Heard {
    std::vector<std::int64_t> frames;
    std::vector<std::int64_t> fresh_frames;
    std::vector<DropReason> drops;
    std::vector<std::string> lacks;
  };

  void start(Seconds batch_wait) {
    scheduler.emplace(
        device, batch_wait,
        BatchScheduler::Outlets{.finished =
                                    [](BatchScheduler::Finished batch) {
                                      for (std::size_t i = 0; i < batch.frames.size(); ++i) batch.deliver(i);
                                    },
                                .failed = [this](const Error& error) { failure.set_value(error.code()); }});
  }
  auto open(int camera, int priority = 0) {
    return scheduler->open({.dropped =
                                [=, this](DropReason reason) {
                                  const std::lock_guard lock(mutex);
                                  heard_by_camera[camera].drops.push_back(reason);
                                },
                            .lacks_model =
                                [=, this](const Error& error) {
                                  const std::lock_guard lock(mutex);
                                  heard_by_camera[camera].lacks.emplace_back(error.what());
                                },
                            .analysed =
                                [=, this](const AnalysedFrame& frame) {
                                  const std::lock_guard lock(mutex);
                                  Heard& own = heard_by_camera[camera];
                                  own.frames.push_back(frame.info.number);
                                  if (frame.first_of_model) own.fresh_frames.push_back(frame.info.number);
                                }},
                           priority);
  }
  void push(const std::shared_ptr<BatchScheduler::Lane>& lane, int number, Size size = {32, 32},
            const AnalysisSettings& settings = {}, std::uint64_t connection = 0) {
    scheduler->push(lane, {{.number = number,
                            .offset = MediaTime(number),
                            .connection = connection,
                            .settings = std::make_shared<AnalysisSettings>(settings)},
                           device.ring(Memory::host).acquire({size})});
  }
  Heard heard(int camera) {
    const std::lock_guard lock(mutex);
    return heard_by_camera[camera];
  }
  bool hears(int camera, std::size_t frames) {
    return eventually([&] { return heard(camera).frames.size() == frames; });
  }

  testing::WatchedDevice device;
  std::mutex mutex;
  std::map<int, Heard> heard_by_camera;
  std::promise<ErrorCode> failure;
  std::optional<BatchScheduler> scheduler;
};

TEST_F(BatchSchedulerTest, ABatchClosesWhenEveryCameraIsInIt) {
  std::vector<std::size_t> sizes;
  device.before_submit = [&](auto jobs) { sizes.push_back(jobs.size()); };
  start(Seconds(3600));
  const std::vector lanes{open(0), open(1)};
  for (const auto& lane : lanes) push(lane, 1);
  ASSERT_TRUE(hears(1, 1));
  EXPECT_THAT(sizes, ElementsAre(2));
}

TEST_F(BatchSchedulerTest, ASilentCameraHoldsUpNobody) {
  start(Seconds(0.001));
  const auto silent = open(0);
  push(open(1), 1);
  EXPECT_TRUE(hears(1, 1));
}

TEST_F(BatchSchedulerTest, AFullLaneDropsItsOldestAndKeepsOrder) {
  std::promise<void> busy;
  std::promise<void> release;
  device.before_submit = [&, first = true](auto jobs) mutable {
    EXPECT_EQ(jobs.size(), 1U);
    if (!std::exchange(first, false)) return;
    busy.set_value();
    release.get_future().wait();
  };
  start(Seconds(0));
  const auto lane = open(0);
  push(lane, 1);
  busy.get_future().wait();
  for (int number = 2; number <= 11; ++number) push(lane, number);
  release.set_value();
  ASSERT_TRUE(hears(0, 9));
  EXPECT_THAT(heard(0).frames, ElementsAre(1, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(heard(0).drops, ElementsAre(DropReason::analysis_queue, DropReason::analysis_queue));
}

TEST_F(BatchSchedulerTest, TheBackgroundIsKeptUnlessItsShapeOrConnectionChanges) {
  start(Seconds(0));
  const auto lane = open(0);
  const AnalysisSettings mog2{.background = {.model = BackgroundModel::mog2}};
  push(lane, 1);
  push(lane, 2, {32, 32}, {.edges = {.low = 10}});
  push(lane, 3, {48, 32});
  push(lane, 4, {48, 32}, mog2);
  push(lane, 5, {48, 32}, mog2);
  push(lane, 6, {48, 32}, mog2, 1);
  ASSERT_TRUE(hears(0, 6));
  EXPECT_THAT(heard(0).fresh_frames, ElementsAre(1, 3, 4, 6));
}

TEST_F(BatchSchedulerTest, ACameraThatDoesNotFitInMemoryLosesOnlyItsOwnFrames) {
  device.before_create_model = [](const ModelShape& shape) {
    if (shape.source.width > 32) throw Error(ErrorCode::resource_exhausted, "full");
  };
  start(Seconds(3600));
  const std::vector lanes{open(0), open(1)};
  push(lanes[0], 1, {64, 64});
  push(lanes[1], 1);
  ASSERT_TRUE(hears(1, 1));
  EXPECT_THAT(heard(0).drops, ElementsAre(DropReason::device_memory));

  push(lanes[0], 2, {64, 64});
  push(lanes[1], 2);
  ASSERT_TRUE(hears(1, 2));
  EXPECT_EQ(heard(0).drops.size(), 2U);
  EXPECT_THAT(heard(0).lacks, ElementsAre("full"));
}

TEST_F(BatchSchedulerTest, AFrameKeepsItsPixelsPastItsBatchOnlyIfItAsks) {
  start(Seconds(0));
  FrameRing& ring = device.ring(Memory::host);
  const FrameLayout layout{{32, 32}};
  for (const bool keep : {false, true}) {
    std::promise<AnalysedFrame> analysed;
    const auto lane =
        scheduler->open({.analysed = [&](AnalysedFrame frame) { analysed.set_value(std::move(frame)); }});
    auto result = analysed.get_future();
    scheduler->push(lane, {{.settings = std::make_shared<AnalysisSettings>(), .keep_pixels = keep},
                           ring.acquire(layout)});
    const AnalysedFrame frame = result.get();
    EXPECT_EQ(frame.pixels.view().data != nullptr, keep);
    EXPECT_EQ(ring.used_bytes(), keep ? FrameRing::slot_bytes(layout) : 0);
    scheduler->close(lane);
  }
}

TEST_F(BatchSchedulerTest, ClosingALaneGivesBackItsSlots) {
  start(Seconds(3600));
  const std::vector lanes{open(0), open(1)};
  push(lanes[0], 1);
  scheduler->close(lanes[0]);
  push(lanes[0], 2);
  EXPECT_EQ(device.ring(Memory::host).used_bytes(), 0U);
}

TEST_F(BatchSchedulerTest, AFailedDeviceIsReported) {
  device.before_submit = [](auto) { throw Error(ErrorCode::device_failed, "fell off the bus"); };
  start(Seconds(0));
  push(open(0), 1);
  EXPECT_EQ(failure.get_future().get(), ErrorCode::device_failed);
}

TEST_F(BatchSchedulerTest, AHigherPriorityCatchesUpBeforeALowerOneIsServed) {
  std::vector<std::int64_t> order;
  std::promise<void> busy;
  std::promise<void> release;
  device.before_submit = [&](auto jobs) {
    for (const FrameJob& job : jobs) order.push_back(job.time.count());
    if (order.size() > 1) return;
    busy.set_value();
    release.get_future().wait();
  };
  start(Seconds(0));
  const std::vector lanes{open(0), open(1)};
  push(lanes[0], 1);
  busy.get_future().wait();
  push(lanes[0], 2);
  for (const int number : {11, 12, 13}) push(lanes[1], number);
  scheduler->set_priority(lanes[1], 1);
  release.set_value();
  ASSERT_TRUE(hears(0, 2));
  EXPECT_THAT(order, ElementsAre(1, 11, 12, 13, 2));
}

TEST_F(BatchSchedulerTest, OnlyALowerPriorityGivesUpItsRoomInTheRing) {
  start(Seconds(3600));
  const std::vector lanes{open(0), open(1), open(2, 1)};
  push(lanes[0], 1);
  EXPECT_FALSE(scheduler->make_room(lanes[1], Memory::host));
  EXPECT_FALSE(scheduler->make_room(lanes[2], Memory::device));
  EXPECT_TRUE(scheduler->make_room(lanes[2], Memory::host));
  EXPECT_EQ(device.ring(Memory::host).used_bytes(), 0U);
  EXPECT_THAT(heard(0).drops, ElementsAre(DropReason::frame_ring));
}

}  // namespace
}  // namespace ocelli
