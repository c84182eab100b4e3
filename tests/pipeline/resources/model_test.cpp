#include "pipeline/resources/model.h"

#include <gmock/gmock.h>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_amounts;
using testing::any_between;
using testing::any_demand;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(CapacityModel, HeadroomAndRunningCamerasOnlyEverLowerTheFigure) {
  EXPECT_TRUE(rc::check([] {
    const CapacityModel model{.limit = any_amounts(50, 1000),
                              .correction = {any_amounts(-5, 20), any_amounts(0.25, 4)},
                              .headroom = any_between(0, 0.9)};
    const Claim claim{any_demand()};
    const CapacityReport idle = model.report({}, claim);
    const CapacityReport busy = model.report(any_amounts(0, 100), claim);
    RC_ASSERT(idle.at_limit.additional == idle.at_limit.total);
    RC_ASSERT(busy.at_limit.total == idle.at_limit.total);
    RC_ASSERT(busy.at_limit.additional <= busy.at_limit.total);
    RC_ASSERT(busy.with_headroom.total <= busy.at_limit.total);
    RC_ASSERT(busy.with_headroom.additional <= busy.at_limit.additional);
    RC_ASSERT(busy.with_headroom.additional >= 0);
  }));
}

TEST(CapacityModel, HeadroomOfGpuMemoryIsAShareOfWhatANeighbourLeaves) {
  CapacityModel model{.headroom = 0.1};
  model.limit[Resource::gpu_memory] = 1000;
  model.correction.fixed[Resource::gpu_memory] = 920;
  Claim claim;
  claim.demand[Resource::gpu_memory] = 2;

  const CapacityReport report = model.report(claim.demand * 10, claim);
  EXPECT_EQ(report.at_limit.total, 40);
  EXPECT_EQ(report.with_headroom.total, 36);
  EXPECT_EQ(report.with_headroom.additional, 26);
  ASSERT_EQ(report.resources.size(), 1U);
  EXPECT_EQ(report.resources[0].utilization(), 0.94);
}

TEST(CapacityModel, ALowerBoundOnSessionsIsSaidButLimitsNothing) {
  CapacityModel model{.sessions_at_least = true};
  model.limit[Resource::decoder_sessions] = 40;
  model.limit[Resource::decoder_throughput] = 1;
  Claim claim;
  claim.demand[Resource::decoder_sessions] = 1;
  claim.demand[Resource::decoder_throughput] = 0.005;

  const CapacityReport open_ended = model.report({}, claim);
  EXPECT_EQ(open_ended.at_limit.total, 200);
  EXPECT_THAT(open_ended.notes, ElementsAre(HasSubstr("at least 40")));
  ASSERT_EQ(open_ended.resources.size(), 2U);
  EXPECT_EQ(open_ended.resources[1].utilization(), std::nullopt);

  model.sessions_at_least = false;
  const CapacityReport known = model.report(claim.demand * 10, claim);
  EXPECT_EQ(known.at_limit.total, 40);
  EXPECT_EQ(known.at_limit.additional, 30);
  EXPECT_EQ(known.at_limit.bottleneck, Resource::decoder_sessions);
  EXPECT_EQ(known.resources[1].utilization(), 0.25);
}

TEST(CapacityModel, TheBasisIsThatOfTheBottleneck) {
  CapacityModel model;
  model.limit[Resource::gpu_time] = model.limit[Resource::host_cpu] = 1;
  model.correction.basis[Resource::host_cpu] = Basis::measured;
  Claim claim;
  claim.demand[Resource::gpu_time] = 0.2;
  claim.demand[Resource::host_cpu] = 0.1;
  EXPECT_EQ(model.report({}, claim).basis, Basis::estimated);
  model.correction.scale[Resource::host_cpu] = 3;
  EXPECT_EQ(model.report({}, claim).basis, Basis::measured);
  EXPECT_EQ(model.report({}, claim).at_limit.total, 3);
}

TEST(CapacityModel, TheCpuDeviceLeavesMoreHeadroomUntilItsCostIsMeasured) {
  Correction correction;
  EXPECT_DOUBLE_EQ(headroom_for(0.1, true, correction), 0.1);
  EXPECT_DOUBLE_EQ(headroom_for(0.1, false, correction), 0.2);
  EXPECT_DOUBLE_EQ(headroom_for(0.3, false, correction), 0.4);
  EXPECT_DOUBLE_EQ(headroom_for(0, false, correction), 0);
  EXPECT_DOUBLE_EQ(headroom_for(max_headroom, false, correction), max_headroom);
  correction.basis[Resource::host_cpu] = Basis::measured;
  EXPECT_DOUBLE_EQ(headroom_for(0.1, false, correction), 0.1);
}

TEST(CapacityModel, LearnsTheSessionLimitFromWhatIsOpenAndFromRefusals) {
  EXPECT_EQ(learn_session_limit({40, false}, 10, false), (SessionLimit{40, false}));
  EXPECT_EQ(learn_session_limit({40, false}, 150, false), (SessionLimit{150, false}));
  EXPECT_EQ(learn_session_limit({150, false}, 120, true), (SessionLimit{120, true}));
  EXPECT_EQ(learn_session_limit({120, true}, 120, false), (SessionLimit{120, true}));
  EXPECT_EQ(learn_session_limit({120, true}, 121, false), (SessionLimit{121, false}));
}

}  // namespace
}  // namespace ocelli
