#include "pipeline/calibration/usage_window.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

// A process that uses two cores, leaves one idle, and keeps its GPU busy half of the time.
UsageSample sample_at(int seconds, int cameras) {
  UsageSample sample{Instant(std::chrono::seconds(seconds)), {Seconds(2 * seconds), Seconds(100 + seconds)}};
  sample.engine.streaming = cameras;
  sample.engine.batches = 100ULL * seconds;
  sample.engine.frames = 400ULL * seconds;
  sample.engine.timings.busy = Seconds(0.5 * seconds);
  sample.engine.looks = {.made = 30ULL * seconds, .missed = 10ULL * seconds};
  sample.engine.look_time = Seconds(0.25 * seconds);
  sample.evidence_time = Seconds(0.5 * seconds);
  sample.predicted[Resource::descriptors] = cameras;
  return sample;
}

TEST(UsageWindow, TurnsTotalsIntoRates) {
  UsageWindow window(16, CostModel{});
  std::vector<RunningCamera> cameras{{{.id = "near", .route = DecodeRoute::hardware}},
                                     {{.id = "far", .route = DecodeRoute::software}}};
  cameras[0].status.frames = {.received = 1000, .analysed = 1000};
  EXPECT_FALSE(window.add(sample_at(5, 2), cameras));
  EXPECT_FALSE(window.add(sample_at(14, 2), cameras));

  cameras[0].status.frames = {.received = 1107, .analysed = 1080, .dropped = {7, 20}};
  cameras[1].status.frames = {.received = 100, .analysed = 70, .dropped = {0, 30}};
  const auto usage = window.add(sample_at(15, 2), cameras);
  ASSERT_TRUE(usage);
  EXPECT_DOUBLE_EQ(usage->seen.measured[Resource::host_cpu], 2);
  EXPECT_DOUBLE_EQ(usage->seen.measured[Resource::gpu_time], 0.5);
  EXPECT_DOUBLE_EQ(usage->seen.batch_fill, 0.25);
  EXPECT_DOUBLE_EQ(usage->seen.analysed_share, 0.75);
  EXPECT_DOUBLE_EQ(usage->seen.decoded_share, 0.8);
  EXPECT_DOUBLE_EQ(usage->seen.looks.asked, 40);
  EXPECT_DOUBLE_EQ(usage->seen.looks.made, 30);
  EXPECT_DOUBLE_EQ(usage->seen.looks.busy, 0.25);
  EXPECT_DOUBLE_EQ(usage->seen.evidence_cores, 0.5);
  EXPECT_EQ(usage->idle_cores, 1);
}

TEST(UsageWindow, ShedFramesAreNotTakenForDelivered) {
  UsageWindow window(16, CostModel{});
  std::vector<RunningCamera> cameras{
      {{.id = "slowed", .route = DecodeRoute::hardware, .shed = {ShedLevel::reduced_rate}}},
      {{.id = "thinned", .route = DecodeRoute::hardware, .shed = {ShedLevel::keyframes_only}}}};
  EXPECT_FALSE(window.add(sample_at(0, 2), cameras));
  for (RunningCamera& camera : cameras) camera.status.frames = {.received = 100, .analysed = 20, .shed = 80};
  const auto usage = window.add(sample_at(10, 2), cameras);
  ASSERT_TRUE(usage);
  EXPECT_DOUBLE_EQ(usage->seen.analysed_share, 0.2);
  EXPECT_DOUBLE_EQ(usage->seen.decoded_share, 0.6);
}

TEST(UsageWindow, NorAreTheBFramesThatASlowedCameraLeavesOut) {
  UsageWindow window(16, CostModel{});
  std::vector<RunningCamera> cameras{{{.id = "slowed", .route = DecodeRoute::hardware}}};
  CameraStatus& slowed = cameras[0].status;
  slowed.shed.level = ShedLevel::reduced_rate;
  slowed.disposable_share = 0.6;
  EXPECT_FALSE(window.add(sample_at(0, 1), cameras));
  slowed.frames = {.received = 100, .analysed = 80, .shed = 20};
  const auto usage = window.add(sample_at(10, 1), cameras);
  ASSERT_TRUE(usage);
  EXPECT_DOUBLE_EQ(usage->seen.decoded_share, 0.88);
}

TEST(UsageWindow, TakesTheMeanOfTheDecodersMeterOverEachWindow) {
  UsageWindow window(16, CostModel{});
  const auto add = [&](int seconds, double load) {
    UsageSample sample = sample_at(seconds, 2);
    sample.decoder_load = load;
    const auto usage = window.add(sample, {});
    return usage ? usage->seen.measured[Resource::decoder_throughput] : -1;
  };
  add(0, 1);
  add(5, 0.25);
  EXPECT_EQ(add(10, 0.75), 0.5);
  EXPECT_EQ(add(20, 0.125), 0.125);
}

TEST(UsageWindow, StartsAfreshWhenTheLoadChangesButNotForOneCameraAmongMany) {
  UsageWindow window(16, CostModel{});
  EXPECT_FALSE(window.add(sample_at(0, 50), {}));
  EXPECT_FALSE(window.add(sample_at(8, 100), {}));
  EXPECT_FALSE(window.add(sample_at(12, 101), {}));
  EXPECT_TRUE(window.add(sample_at(18, 100), {}));
}

}  // namespace
}  // namespace ocelli
