#include "pipeline/resources/device_capacity.h"

#include <gmock/gmock.h>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_amounts;
using testing::any_between;
using testing::any_demand;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(DeviceCapacity, HeadroomAndRunningCamerasOnlyEverLowerTheFigure) {
  EXPECT_TRUE(rc::check([] {
    const DeviceCapacity capacity{.limit = any_amounts(50, 1000),
                                  .correction = {any_amounts(-5, 20), any_amounts(0.25, 4)},
                                  .headroom = any_between(0, 0.9)};
    const CameraCost cost{any_demand()};
    const CapacityReport idle = capacity.report({}, cost);
    const CapacityReport busy = capacity.report(std::vector{Booking{{any_amounts(0, 100)}}}, cost);
    RC_ASSERT(idle.at_limit.additional == idle.at_limit.total);
    RC_ASSERT(busy.at_limit.total == idle.at_limit.total);
    RC_ASSERT(busy.at_limit.additional <= busy.at_limit.total);
    RC_ASSERT(busy.with_headroom.total <= busy.at_limit.total);
    RC_ASSERT(busy.with_headroom.additional <= busy.at_limit.additional);
    RC_ASSERT(busy.with_headroom.additional >= 0);
  }));
}

TEST(DeviceCapacity, HeadroomOfGpuMemoryIsAShareOfWhatANeighbourLeaves) {
  DeviceCapacity capacity{.headroom = 0.1};
  capacity.limit[Resource::gpu_memory] = 1000;
  capacity.correction.fixed[Resource::gpu_memory] = 920;
  Amounts camera;
  camera[Resource::gpu_memory] = 2;

  const CapacityReport report = capacity.report(std::vector(10, Booking{{camera}}), {camera});
  EXPECT_EQ(report.at_limit.total, 40);
  EXPECT_EQ(report.with_headroom.total, 36);
  EXPECT_EQ(report.with_headroom.additional, 26);
  ASSERT_EQ(report.resources.size(), 1U);
  EXPECT_EQ(report.resources[0].utilization(), 0.94);
}

TEST(DeviceCapacity, AnUnknownLimitOnSessionsIsAssumedAndSaid) {
  DeviceCapacity capacity{.sessions_at_least = true};
  capacity.limit[Resource::decoder_sessions] = 40;
  capacity.limit[Resource::decoder_throughput] = 1;
  Amounts camera;
  camera[Resource::decoder_sessions] = 1;
  camera[Resource::decoder_throughput] = 0.002;

  const CapacityReport assumed = capacity.report({}, {camera});
  EXPECT_EQ(assumed.at_limit.total, assumed_decoder_limit);
  EXPECT_THAT(assumed.notes,
              ElementsAre(::testing::AllOf(HasSubstr("assumed to be 288"), HasSubstr("at least 40"))));

  // Forced cameras have shown that the driver allows more.
  capacity.limit[Resource::decoder_sessions] = 300;
  const CapacityReport open_ended = capacity.report({}, {camera});
  EXPECT_EQ(open_ended.at_limit.total, 500);
  ASSERT_EQ(open_ended.resources.size(), 2U);
  EXPECT_EQ(open_ended.resources[1].utilization(), std::nullopt);

  capacity.limit[Resource::decoder_sessions] = 40;
  capacity.sessions_at_least = false;
  const CapacityReport known = capacity.report(std::vector(10, Booking{{camera}}), {camera});
  EXPECT_EQ(known.at_limit.total, 40);
  EXPECT_EQ(known.at_limit.additional, 30);
  EXPECT_EQ(known.at_limit.bottleneck, Resource::decoder_sessions);
  EXPECT_EQ(known.resources[1].utilization(), 0.25);
}

TEST(DeviceCapacity, TheBasisIsThatOfTheBottleneck) {
  DeviceCapacity capacity;
  capacity.limit[Resource::gpu_time] = capacity.limit[Resource::host_cpu] = 1;
  capacity.correction.basis[Resource::host_cpu] = Basis::measured;
  Amounts camera;
  camera[Resource::gpu_time] = 0.2;
  camera[Resource::host_cpu] = 0.1;
  EXPECT_EQ(capacity.report({}, {camera}).basis, Basis::estimated);
  camera[Resource::host_cpu] = 0.3;
  EXPECT_EQ(capacity.report({}, {camera}).basis, Basis::measured);
  EXPECT_EQ(capacity.report({}, {camera}).at_limit.total, 3);
}

TEST(DeviceCapacity, TheCpuDeviceLeavesMoreHeadroomUntilItsCostIsMeasured) {
  Correction correction;
  EXPECT_DOUBLE_EQ(headroom_for(0.1, true, correction), 0.1);
  EXPECT_DOUBLE_EQ(headroom_for(0.1, false, correction), 0.2);
  EXPECT_DOUBLE_EQ(headroom_for(0.3, false, correction), 0.4);
  EXPECT_DOUBLE_EQ(headroom_for(0, false, correction), 0);
  EXPECT_DOUBLE_EQ(headroom_for(max_headroom, false, correction), max_headroom);
  correction.basis[Resource::host_cpu] = Basis::measured;
  EXPECT_DOUBLE_EQ(headroom_for(0.1, false, correction), 0.1);
}

}  // namespace
}  // namespace ocelli
