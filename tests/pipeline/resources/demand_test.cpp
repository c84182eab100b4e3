#include "pipeline/resources/demand.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

Calibration gpu_calibration() {
  Calibration calibration{.gpu = true, .analysis = {.plain = {1e-4, 0}}, .link = {1e9, 1.5}};
  calibration.hardware[0] = DecodingCosts{.engine_seconds = {2e-4, 0}, .device_bytes = {3000, 0}};
  calibration.software[0] = DecodingCosts{.cpu_seconds = {0.01, 0}};
  return calibration;
}

const Workload camera{{{100, 100}, 25}};

TEST(Demand, HardwareTakesDecodersAndSoftwareTakesCoresAndTheLink) {
  const Amounts hardware = demand_of(gpu_calibration(), camera, DecodeRoute::hardware, 500);
  EXPECT_DOUBLE_EQ(hardware[Resource::decoder_throughput], 0.005);
  EXPECT_EQ(hardware[Resource::decoder_sessions], 1);
  EXPECT_EQ(hardware[Resource::gpu_memory], 3500);
  EXPECT_EQ(hardware[Resource::link], 0);

  const Amounts software = demand_of(gpu_calibration(), camera, DecodeRoute::software, 500);
  EXPECT_EQ(software[Resource::decoder_sessions], 0);
  EXPECT_EQ(software[Resource::link], 25 * 15000);
  EXPECT_NEAR(software[Resource::host_cpu] - hardware[Resource::host_cpu], 1.4 * 0.25, 1e-12);
  EXPECT_EQ(software[Resource::gpu_time], hardware[Resource::gpu_time]);
}

TEST(Demand, SkippingFramesSavesAnalysisButNoDecoding) {
  Workload slow = camera;
  slow.analysis.fps = 5;
  const Amounts demand = demand_of(gpu_calibration(), slow, DecodeRoute::hardware, 0);
  EXPECT_DOUBLE_EQ(demand[Resource::gpu_time], 5e-4);
  EXPECT_DOUBLE_EQ(demand[Resource::decoder_throughput], 0.005);
  slow.analysis.fps = 100;
  EXPECT_DOUBLE_EQ(demand_of(gpu_calibration(), slow, DecodeRoute::hardware, 0)[Resource::gpu_time], 25e-4);
}

TEST(Demand, APreRollTakesHostMemoryUpToItsBound) {
  const auto extra = [](const char* profile, double seconds) {
    const Workload plain{parse_profile(profile)};
    Workload recorded = plain;
    recorded.history = Seconds(seconds);
    return demand_of(gpu_calibration(), recorded, DecodeRoute::hardware, 0)[Resource::host_memory] -
           demand_of(gpu_calibration(), plain, DecodeRoute::hardware, 0)[Resource::host_memory];
  };
  EXPECT_NEAR(extra("1920x1080@25:h264:4M", 8), 5e6, 0.2e6);
  EXPECT_NEAR(extra("3840x2160@25:h264:16M", 63), 64 << 20, 1);
}

TEST(Demand, TheCpuDeviceAnalysesOnTheHost) {
  Calibration cpu = gpu_calibration();
  cpu.gpu = false;
  const Amounts on_cpu = demand_of(cpu, camera, DecodeRoute::software, 500);
  const Amounts on_gpu = demand_of(gpu_calibration(), camera, DecodeRoute::software, 500);
  EXPECT_EQ(on_cpu[Resource::gpu_time] + on_cpu[Resource::gpu_memory], 0);
  EXPECT_NEAR(on_cpu[Resource::host_cpu] - on_gpu[Resource::host_cpu], 25e-4 - 0.4 * 0.25, 1e-12);
  EXPECT_EQ(on_cpu[Resource::host_memory] - on_gpu[Resource::host_memory], 500);
}

}  // namespace
}  // namespace ocelli
