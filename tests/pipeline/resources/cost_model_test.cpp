#include "pipeline/resources/cost_model.h"

#include <gmock/gmock.h>

#include "pipeline/media/profile.h"
#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli {
namespace {

CostModel gpu() {
  Calibration calibration{.gpu = true, .analysis = {.plain = {1e-4, 0}}, .link = {1e9, 1.5}};
  calibration.model_bytes.fill({500, 0});
  calibration.hardware[0] = DecodingCosts{.engine_seconds = {2e-4, 0}, .device_bytes = {3000, 0}};
  calibration.software[0] = DecodingCosts{.cpu_seconds = {0.01, 0}};
  return {.calibration = calibration};
}

const Workload camera{{{100, 100}, 25}};

TEST(CostModel, HardwareTakesDecodersAndSoftwareTakesCoresAndTheLink) {
  const Amounts hardware = gpu().cost(camera, DecodeRoute::hardware);
  EXPECT_DOUBLE_EQ(hardware[Resource::decoder_throughput], 0.005);
  EXPECT_EQ(hardware[Resource::decoder_sessions], 1);
  EXPECT_EQ(hardware[Resource::gpu_memory], 3500);
  EXPECT_EQ(hardware[Resource::link], 0);

  const Amounts software = gpu().cost(camera, DecodeRoute::software);
  EXPECT_EQ(software[Resource::decoder_sessions], 0);
  EXPECT_EQ(software[Resource::link], 25 * 15000);
  EXPECT_NEAR(software[Resource::host_cpu] - hardware[Resource::host_cpu], 1.4 * 0.25, 1e-12);
  EXPECT_EQ(software[Resource::gpu_time], hardware[Resource::gpu_time]);
}

TEST(CostModel, SkippingFramesSavesAnalysisButNoDecoding) {
  Workload slow = camera;
  slow.analysis.fps = 5;
  const Amounts cost = gpu().cost(slow, DecodeRoute::hardware);
  EXPECT_DOUBLE_EQ(cost[Resource::gpu_time], 5e-4);
  EXPECT_DOUBLE_EQ(cost[Resource::decoder_throughput], 0.005);
  slow.analysis.fps = 100;
  EXPECT_DOUBLE_EQ(gpu().cost(slow, DecodeRoute::hardware)[Resource::gpu_time], 25e-4);
}

TEST(CostModel, APreRollTakesHostMemoryUpToItsBound) {
  const auto extra = [](const char* profile, double seconds) {
    const Workload plain{parse_profile(profile)};
    Workload recorded = plain;
    recorded.history = Seconds(seconds);
    return gpu().cost(recorded, DecodeRoute::hardware)[Resource::host_memory] -
           gpu().cost(plain, DecodeRoute::hardware)[Resource::host_memory];
  };
  EXPECT_NEAR(extra("1920x1080@25:h264:4M", 8), 5e6, 0.2e6);
  EXPECT_NEAR(extra("3840x2160@25:h264:16M", 63), 64 << 20, 1);
}

TEST(CostModel, AFrameOnARouteThatWasNotCalibratedIsNotFree) {
  CostModel model = gpu();
  model.calibration.hardware = {};
  const FrameCost frame = model.frame_cost({.size = {1920, 1080}}, {}, DecodeRoute::hardware);
  EXPECT_GT(frame.decoded[Resource::decoder_throughput], 0);
}

TEST(CostModel, TheCpuDeviceAnalysesOnTheHost) {
  CostModel cpu = gpu();
  cpu.calibration.gpu = false;
  const Amounts on_cpu = cpu.cost(camera, DecodeRoute::software);
  const Amounts on_gpu = gpu().cost(camera, DecodeRoute::software);
  EXPECT_EQ(on_cpu[Resource::gpu_time] + on_cpu[Resource::gpu_memory], 0);
  EXPECT_NEAR(on_cpu[Resource::host_cpu] - on_gpu[Resource::host_cpu], 25e-4 - 0.4 * 0.25, 1e-12);
  EXPECT_EQ(on_cpu[Resource::host_memory] - on_gpu[Resource::host_memory], 500);
}

TEST(CostModel, ASecondCostsItsFramesAndWhatSheddingCannotSave) {
  Workload slow = camera;
  slow.analysis.fps = 5;
  const FrameCost frame = gpu().frame_cost(slow.stream, slow.analysis, DecodeRoute::software);
  const Amounts whole = gpu().cost(camera, DecodeRoute::software);
  const Amounts slowed = gpu().cost(slow, DecodeRoute::software);
  for (const Resource resource : all_resources) {
    EXPECT_NEAR(whole[resource] - slowed[resource], 20 * frame.analysed[resource], 1e-9)
        << to_string(resource);
  }
  EXPECT_DOUBLE_EQ(frame.decoded[Resource::host_cpu], 1.4 * 0.01);
}

TEST(CostModel, TypicalCostsGrowWithThePictureAndTheBackgroundModel) {
  const auto frame = [](DeviceKind kind, Size size, BackgroundModel model, DecodeRoute route) {
    return CostModel::typical(kind).frame_cost({size}, {.max_side = 0, .background = {model}}, route);
  };
  const Size size{1000, 950};
  const FrameCost cpu = frame(DeviceKind::cpu, size, BackgroundModel::adaptive, DecodeRoute::software);
  EXPECT_DOUBLE_EQ(cpu.analysed[Resource::host_cpu], 2 * cpu.decoded[Resource::host_cpu]);
  const FrameCost plain = frame(DeviceKind::cuda, size, BackgroundModel::adaptive, DecodeRoute::shared);
  const FrameCost robust = frame(DeviceKind::cuda, size, BackgroundModel::robust, DecodeRoute::shared);
  const FrameCost small = frame(DeviceKind::cuda, {500, 100}, BackgroundModel::robust, DecodeRoute::hardware);
  EXPECT_DOUBLE_EQ(robust.analysed[Resource::gpu_time], 2.9 * plain.analysed[Resource::gpu_time]);
  EXPECT_DOUBLE_EQ(plain.decoded[Resource::decoder_throughput],
                   10 * small.decoded[Resource::decoder_throughput]);
}

TEST(CostModel, H264WiderThanTheHardwareTakesIsCostedAsSoftware) {
  CostModel model = testing::pretend_machine().costs;
  for (const DecoderCaps& caps : {model.caps, stored_caps(model.calibration)}) {
    model.caps = caps;
    EXPECT_TRUE(model.require_costs({parse_profile("4096x2160@25:h264")}).hardware);
    EXPECT_TRUE(model.require_costs({parse_profile("5120x1440@25:h265")}).hardware);
    Workload wide{parse_profile("5120x1440@25:h264")};
    const CameraCost cost = model.require_costs(wide);
    EXPECT_FALSE(cost.hardware);
    EXPECT_EQ(model.cost(wide, DecodeRoute::none), cost.software);
    wide.decoder = DecoderChoice::hardware;
    EXPECT_THAT([&] { model.require_costs(wide); },
                ::testing::ThrowsMessage<Error>("Pretend GPU has no hardware decoder for h264 at 5120x1440"));
  }
}

}  // namespace
}  // namespace ocelli
