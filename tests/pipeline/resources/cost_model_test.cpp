#include "pipeline/resources/cost_model.h"

#include <gmock/gmock.h>

#include <cmath>

#include "pipeline/media/profile.h"
#include "pipeline/resources/named_costs.h"
#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli {
namespace {

CostModel gpu() {
  Calibration calibration{.gpu = true, .analysis = {.plain = {1e-4, 0}}, .link = {1e9, 1.5}};
  calibration.model_bytes.fill({500, 0});
  calibration.hardware[0] = DecodingCosts{.engine_seconds = {2e-4, 0}, .device_bytes = {3000, 0}};
  calibration.software[0] = DecodingCosts{.cpu_seconds = {0.01, 0}, .descriptors = 4};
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
  EXPECT_EQ(software[Resource::descriptors] - hardware[Resource::descriptors], 4);
  EXPECT_EQ(software[Resource::link], 25 * 15000);
  EXPECT_NEAR(software[Resource::host_cpu] - hardware[Resource::host_cpu], 0.25, 1e-12);
  EXPECT_EQ(software[Resource::gpu_time], hardware[Resource::gpu_time]);
}

TEST(CostModel, OnlyH265HasAMarginOnASharedDecoder) {
  CostModel model = gpu();
  model.calibration.hardware[1] = model.calibration.hardware[0];
  const auto seconds = [&](Codec codec, DecodeRoute route) {
    return model.cost({{{100, 100}, 25, codec}}, route)[Resource::decoder_throughput];
  };
  EXPECT_EQ(seconds(Codec::h264, DecodeRoute::shared), seconds(Codec::h264, DecodeRoute::hardware));
  EXPECT_GT(seconds(Codec::h265, DecodeRoute::shared), seconds(Codec::h265, DecodeRoute::hardware));
}

TEST(CostModel, AStreamOnASharedDecoderHasAParserOfItsOwn) {
  CostModel model = gpu();
  const Workload eighth{parse_profile("640x360@25:h264:ref1")};
  const auto bytes = [&](DecodeRoute route) { return model.cost(eighth, route)[Resource::host_memory]; };
  model.calibration.hardware[0].value().host_bytes = {};
  const double rest = bytes(DecodeRoute::shared);
  model.calibration.hardware[0].value().host_bytes = {8000, 0};
  EXPECT_NEAR(bytes(DecodeRoute::hardware) - rest, 8000, 1e-3);
  EXPECT_NEAR(bytes(DecodeRoute::shared) - rest, 1280 + 6720.0 / 8, 1e-3);
}

TEST(CostModel, AFrameFollowsItsBitsItsReferencesAndItsSamples) {
  const DecodingCosts costs{.engine_seconds = {100, 0},
                            .cpu_seconds = {100, 0},
                            .engine_extra = {.per_bit = 1e-4, .reordered = 0.1},
                            .cpu_extra = {.per_bit = 1e-4, .reordered = 0.2, .deep = 0.5},
                            .sample_bits = {160'000, 0}};
  const auto seconds = [&](const std::string& words) {
    const StreamInfo stream = parse_profile("1920x1080@25:h264:" + words);
    return std::pair(std::lround(costs.engine_seconds_of(stream)), std::lround(costs.cpu_seconds_of(stream)));
  };
  EXPECT_EQ(seconds("4M"), std::pair(100L, 100L));
  EXPECT_EQ(seconds("9M"), std::pair(120L, 120L));
  EXPECT_EQ(seconds("1500k"), std::pair(100L, 90L));
  EXPECT_EQ(seconds("ref3"), std::pair(105L, 110L));
  EXPECT_EQ(seconds("9M:ref3:bframes"), std::pair(130L, 140L));
  EXPECT_EQ(seconds("10bit:444").second, 300);
}

TEST(CostModel, TenBitsAndFinerChromaArePricedInSoftwareAlone) {
  for (const char* profile : {"1920x1080@25:h265:10bit", "1920x1080@25:h264:422"}) {
    const CameraCost cost = testing::pretend_machine().costs.require_costs({parse_profile(profile)});
    EXPECT_FALSE(cost.hardware);
    EXPECT_GT(cost.software.value()[Resource::host_cpu], 0.5);
  }
}

TEST(CostModel, SoftwareDecodingHasAScaleOfItsOwn) {
  CostModel model = gpu();
  const double rest = model.cost(camera, DecodeRoute::software)[Resource::host_cpu] - 0.25;
  model.scale[Resource::host_cpu] = 3;
  model.software_scale = 1.2;
  Workload dear = camera;
  dear.software_excess = 2;
  EXPECT_NEAR(model.cost(dear, DecodeRoute::software)[Resource::host_cpu], 3 * rest + 2 * 1.2 * 0.25, 1e-12);
  model.software_margin = 1.5;
  EXPECT_NEAR(model.cost(camera, DecodeRoute::software)[Resource::host_cpu], 3 * rest + 1.8 * 0.25, 1e-12);
}

TEST(CostModel, OnlyKindsOfStreamThatPassedTheCheckShareDecoders) {
  CostModel model = testing::pretend_machine().costs;
  model.calibration.hardware[1].value().sample_references = 2;
  const auto streams = [&](const std::string& words) {
    const auto shared = model.require_costs({parse_profile("640x360@25:" + words)}).shared;
    return shared ? std::lround(1 / (*shared)[Resource::decoder_sessions]) : 1;
  };
  EXPECT_EQ(streams("h264:ref3"), 4);
  EXPECT_EQ(streams("h264:ref3:bframes"), 1);
  EXPECT_EQ(streams("h264:interlaced"), 1);
  EXPECT_EQ(streams("h265"), 1);
  model.sharing[1].plain = true;
  EXPECT_EQ(streams("h265"), 5);
  EXPECT_EQ(streams("h265:ref3"), 1);
  model.sharing[1].others = true;
  EXPECT_EQ(streams("h265:ref3:bframes"), 4);
}

TEST(CostModel, IsReadBackFromItsNamedCostsAndFromThoseOfAnOlderProgram) {
  CostModel model = testing::pretend_machine().costs;
  model.software_scale = 1.1;
  model.software_margin = 1.3;
  model.sharing = {{{}, {.plain = true}}};
  model.calibration.software[0].value().cpu_extra.per_bit = 1e-8;
  NamedCosts costs = named_model(model);
  const CostModel read = model_from(costs);
  EXPECT_EQ(read.calibration, model.calibration);
  EXPECT_EQ(std::tie(read.software_scale, read.software_margin, read.sharing),
            std::tie(model.software_scale, model.software_margin, model.sharing));

  std::erase_if(costs, [](const auto& cost) {
    const std::string& name = cost.first;
    return name.starts_with("software_") || name.starts_with("sharing.") || name.ends_with(".per_bit");
  });
  const CostModel older = model_from(costs);
  EXPECT_EQ(older.software_scale, 1.4);
  EXPECT_EQ(older.software_margin, 1);
  EXPECT_TRUE(older.sharing[0].plain && !older.sharing[1].plain);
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
    recorded.evidence = {.clip = true, .pre_roll = Seconds(seconds)};
    return gpu().cost(recorded, DecodeRoute::hardware)[Resource::host_memory] -
           gpu().cost(plain, DecodeRoute::hardware)[Resource::host_memory];
  };
  EXPECT_NEAR(extra("1920x1080@25:h264:4M", 5), 5e6, 0.2e6);
  EXPECT_NEAR(extra("3840x2160@25:h264:16M", 60), 64 << 20, 1);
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
  EXPECT_NEAR(on_cpu[Resource::host_cpu] - on_gpu[Resource::host_cpu], 25e-4, 1e-12);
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
  EXPECT_DOUBLE_EQ(frame.decoded[Resource::host_cpu], 0.01);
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
