#include "pipeline/resources/resource_pool.h"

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

ResourceLimits any_limits() {
  return {any_amounts(50, 1000), any_amounts(0, 40)};
}

TEST(ResourcePool, IsNeverOverbookedAndOneMoreWouldOverdrawTheBottleneck) {
  EXPECT_TRUE(rc::check([] {
    const ResourceLimits limits = any_limits().with_headroom(any_between(0, 0.2));
    const Amounts camera = any_demand();
    const Room room = ResourcePool(limits).room_for({camera});
    const auto excess = [&](Resource resource, int cameras) {
      return limits.fixed[resource] + cameras * camera[resource] -
             limits.total[resource] * (1 - limits.headroom);
    };
    for (const Resource resource : all_resources) RC_ASSERT(excess(resource, room.cameras) <= slack);
    RC_ASSERT(excess(room.bottleneck, room.cameras + 1) > 0);
  }));
}

TEST(ResourcePool, EachCameraAddedLeavesRoomForOneFewer) {
  EXPECT_TRUE(rc::check([] {
    ResourcePool pool(any_limits());
    const CameraCost cost{any_demand()};
    const int before = pool.room_for(cost).cameras;
    const int added = *rc::gen::inRange(0, 100);
    for (int i = 0; i < added; ++i) pool.reserve(pool.next(cost));
    RC_ASSERT(pool.room_for(cost).cameras == std::max(0, before - added));
  }));
}

TEST(ResourcePool, SpillingNeverOverbooksAndNeverLosesACamera) {
  EXPECT_TRUE(rc::check([] {
    ResourceLimits limits = any_limits();
    limits.total[sessions] = *rc::gen::inRange(40, 80);
    CameraCost cost{.hardware = any_demand(), .software = any_demand()};
    (*cost.software)[sessions] = 0;
    const ResourcePool pool(limits);
    const Room room = pool.room_for(cost);
    RC_ASSERT(room.cameras - room.spilled == pool.room_for({cost.hardware}).cameras);
    Amounts used = limits.fixed;
    used += *cost.hardware * (room.cameras - room.spilled);
    used += *cost.software * room.spilled;
    for (const Resource resource : all_resources) RC_ASSERT(used[resource] <= limits.total[resource] + slack);
    if (room.spilled > 0) RC_ASSERT(used[sessions] + 1 > limits.total[sessions]);
  }));
}

TEST(ResourcePool, TakesCamerasOneByOneAsFarAsItsRoomSays) {
  EXPECT_TRUE(rc::check([] {
    ResourceLimits limits{any_amounts(100, 1000), any_amounts(0, 40), any_between(0, 0.3)};
    limits.total[sessions] = *rc::gen::inRange(41, 60);
    limits.watermark = *rc::gen::element(0, 10, 45);
    CameraCost cost{any_demand(), any_demand(), any_demand()};
    (*cost.shared)[sessions] = 1.0 / *rc::gen::inRange(2, 9);
    (*cost.software)[sessions] = 0;
    ResourcePool pool(limits);
    const Room room = pool.room_for(cost);
    Room taken;
    for (; pool.fits(cost); ++taken.cameras) {
      const Reservation next = pool.next(cost);
      if (next.spilled) ++taken.spilled;
      if (next.route == DecodeRoute::shared) ++taken.shared;
      pool.reserve(next);
    }
    RC_ASSERT(std::tie(taken.cameras, taken.shared, taken.spilled) ==
              std::tie(room.cameras, room.shared, room.spilled));
  }));
}

TEST(ResourcePool, CamerasSpillOnlyWhenTheSessionsRunOut) {
  ResourceLimits limits;
  limits.total[sessions] = 100;
  limits.total[Resource::decoder_throughput] = 1;
  limits.total[Resource::host_cpu] = 16;
  Amounts hardware;
  hardware[sessions] = 1;
  hardware[Resource::host_cpu] = 0.02;
  Amounts software;
  software[Resource::host_cpu] = 0.5;

  hardware[Resource::decoder_throughput] = 0.001;
  const Room small =
      ResourcePool(limits.with_headroom(0.25)).room_for({.hardware = hardware, .software = software});
  EXPECT_EQ(small.cameras, 120);  // all 100 sessions, and 10 of the 12 usable cores at half a core each
  EXPECT_EQ(small.spilled, 20);
  EXPECT_EQ(small.bottleneck, Resource::host_cpu);

  hardware[Resource::decoder_throughput] = 0.1;
  const Room large = ResourcePool(limits).room_for({.hardware = hardware, .software = software});
  EXPECT_EQ(large.cameras, 10);
  EXPECT_EQ(large.bottleneck, Resource::decoder_throughput);
}

}  // namespace
}  // namespace ocelli
