#include "pipeline/calibration/calibration.h"

#include <gmock/gmock.h>

#include "pipeline/calibration/measurements.h"
#include "tests/pipeline/calibration/pretend_gpu.h"

namespace ocelli {
namespace {

using testing::PretendGpu;

TEST(Calibration, RecoversTheCostsOfAGpu) {
  PretendGpu gpu(30);
  const auto [calibration, complete] = calibrate(gpu);
  EXPECT_TRUE(complete);
  EXPECT_NEAR(calibration.analysis.plain.fixed / PretendGpu::seconds_per_frame, 1, 1e-6);
  EXPECT_NEAR(calibration.analysis.plain.per_pixel / PretendGpu::seconds_per_pixel, 1, 1e-6);
  EXPECT_NEAR(calibration.analysis.robust.per_pixel / PretendGpu::seconds_per_pixel, 1, 1e-6);
  EXPECT_NEAR(calibration.analysis.shrink / PretendGpu::seconds_per_pixel, 0, 1e-6);
  EXPECT_NEAR(calibration.analysis.mog2 / PretendGpu::seconds_per_pixel, 2, 1e-6);
  EXPECT_NEAR(calibration.link.bytes_per_second / PretendGpu::link_bytes_per_second, 1, 1e-6);
  EXPECT_NEAR(calibration.link.bytes_per_pixel, 1.5, 1e-6);

  const auto& h264 = costs_of(calibration.hardware, Codec::h264);
  ASSERT_TRUE(h264);
  EXPECT_GT(h264->engine_seconds.at({1920, 1080}), 0);
  EXPECT_EQ(h264->device_bytes.at({1280, 720}), PretendGpu::decoder_bytes);
  EXPECT_FALSE(costs_of(calibration.hardware, Codec::h265));
  for (const auto& software : calibration.software) EXPECT_TRUE(software);
  EXPECT_NEAR(h264->sample_bits.at({1920, 1080}), 4e6 / 25, 0.2 * 4e6 / 25);
  EXPECT_GT(costs_of(calibration.software, Codec::h264).value().cpu_extra.per_bit, 0);
  EXPECT_EQ(h264->descriptors, 0);
  EXPECT_GT(calibration.lone_decoder_seconds, 0);
  EXPECT_EQ(calibration.hardware_side[0], 4096);
  EXPECT_EQ(calibration.hardware_side[cost_index(Codec::mjpeg)], 0);
  EXPECT_DOUBLE_EQ(calibration.model_bytes[0].at({100, 100}), 40000);
  const LiveCosts& live = calibration.live;
  EXPECT_NE(live.capture, LiveCosts{}.capture);
  EXPECT_GT(live.capture.cores(25, 4e6), 0);
  EXPECT_GT(live.simulator.cores(25, 4e6), 0);
  EXPECT_GE(live.descriptors, 1);
  EXPECT_EQ(gpu.open_decoders(), 0);
}

TEST(Calibration, IsIncompleteWhileOthersHoldTheDecoders) {
  PretendGpu gpu(1);
  const auto [calibration, complete] = calibrate(gpu);
  EXPECT_FALSE(complete);
  EXPECT_FALSE(costs_of(calibration.hardware, Codec::h264));
  EXPECT_EQ(gpu.open_decoders(), 0);
}

TEST(Calibration, SaysSoWhenTheDeviceFailsUnderLiveCameras) {
  struct LostGpu : PretendGpu {
    using PretendGpu::PretendGpu;
    void submit(std::span<const FrameJob>, Scope) override {
      throw Error(ErrorCode::device_failed, "fell off the bus");
    }
  };
  LostGpu gpu(30);
  EXPECT_THAT([&] { measure_live(gpu, {}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("fell off the bus")));
}

}  // namespace
}  // namespace ocelli
