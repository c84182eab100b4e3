#include "pipeline/resources/budget.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_amounts;
using testing::any_between;
using testing::any_demand;

constexpr Resource sessions = Resource::decoder_sessions;
constexpr double slack = 1e-6;

Budget any_budget() {
  return {any_amounts(50, 1000), any_amounts(0, 40)};
}

TEST(Budget, IsNeverOverbookedAndOneMoreWouldOverdrawTheBottleneck) {
  EXPECT_TRUE(rc::check([] {
    const Budget budget = any_budget();
    const Amounts demand = any_demand();
    const double headroom = any_between(0, 0.2);
    const Room room = room_for(budget, {demand}, headroom);
    const auto excess = [&](Resource resource, int cameras) {
      return budget.used[resource] + cameras * demand[resource] - budget.limit[resource] * (1 - headroom);
    };
    for (const Resource resource : all_resources) RC_ASSERT(excess(resource, room.cameras) <= slack);
    RC_ASSERT(excess(room.bottleneck, room.cameras + 1) > 0);
  }));
}

TEST(Budget, EachCameraAddedLeavesRoomForOneFewer) {
  EXPECT_TRUE(rc::check([] {
    Budget budget = any_budget();
    const Amounts demand = any_demand();
    const int before = room_for(budget, {demand}, 0).cameras;
    const int added = *rc::gen::inRange(0, 100);
    budget.used += demand * added;
    RC_ASSERT(room_for(budget, {demand}, 0).cameras == std::max(0, before - added));
  }));
}

TEST(Budget, SpillingNeverOverbooksAndNeverLosesACamera) {
  EXPECT_TRUE(rc::check([] {
    Budget budget = any_budget();
    budget.limit[sessions] = *rc::gen::inRange(40, 80);
    Claim claim{any_demand(), any_demand()};
    (*claim.spill)[sessions] = 0;
    const Room room = room_for(budget, claim, 0);
    RC_ASSERT(room.cameras - room.spilled == room_for(budget, {claim.demand}, 0).cameras);
    budget.used += claim.demand * (room.cameras - room.spilled);
    budget.used += *claim.spill * room.spilled;
    for (const Resource resource : all_resources)
      RC_ASSERT(budget.used[resource] <= budget.limit[resource] + slack);
    if (room.spilled > 0) RC_ASSERT(budget.used[sessions] + 1 > budget.limit[sessions]);
  }));
}

TEST(Budget, CamerasSpillOnlyWhenTheSessionsRunOut) {
  Budget budget;
  budget.limit[sessions] = 100;
  budget.limit[Resource::decoder_throughput] = 1;
  budget.limit[Resource::host_cpu] = 16;
  Claim claim{.spill = Amounts{}};
  claim.demand[sessions] = 1;
  claim.demand[Resource::host_cpu] = 0.02;
  (*claim.spill)[Resource::host_cpu] = 0.5;

  claim.demand[Resource::decoder_throughput] = 0.001;
  const Room small = room_for(budget, claim, 0.25);
  EXPECT_EQ(small.cameras, 120);  // all 100 sessions, and 10 of the 12 usable cores at half a core each
  EXPECT_EQ(small.spilled, 20);
  EXPECT_EQ(small.bottleneck, Resource::host_cpu);

  claim.demand[Resource::decoder_throughput] = 0.1;
  const Room large = room_for(budget, claim, 0);
  EXPECT_EQ(large.cameras, 10);
  EXPECT_EQ(large.bottleneck, Resource::decoder_throughput);
}

}  // namespace
}  // namespace ocelli
