#include "pipeline/resources/resource_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_amounts;
using testing::any_between;
using testing::any_demand;

constexpr Resource sessions = Resource::decoder_sessions;
constexpr Resource throughput = Resource::decoder_throughput;
constexpr Resource cores = Resource::host_cpu;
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
    (*cost.software)[sessions] = (*cost.software)[throughput] = 0;
    const ResourcePool pool(limits);
    const Room room = pool.room_for(cost);
    RC_ASSERT(room.cameras - room.spilled == pool.room_for({cost.hardware}).cameras);
    Amounts used = limits.fixed;
    used += *cost.hardware * (room.cameras - room.spilled);
    used += *cost.software * room.spilled;
    for (const Resource resource : all_resources) RC_ASSERT(used[resource] <= limits.total[resource] + slack);
    const auto full = [&](Resource resource) {
      return used[resource] + (*cost.hardware)[resource] > limits.total[resource];
    };
    if (room.spilled > 0) RC_ASSERT(full(sessions) || full(throughput));
  }));
}

TEST(ResourcePool, TakesCamerasOneByOneAsFarAsItsRoomSays) {
  EXPECT_TRUE(rc::check([] {
    ResourceLimits limits{any_amounts(100, 1000), any_amounts(0, 40), any_between(0, 0.3)};
    limits.total[sessions] = *rc::gen::inRange(41, 60);
    limits.watermark = *rc::gen::element(0, 10, 45);
    CameraCost cost{any_demand(), {}, any_demand()};
    cost.shared = cost.hardware;
    (*cost.shared)[sessions] = 1.0 / *rc::gen::inRange(2, 9);
    (*cost.software)[sessions] = (*cost.software)[throughput] = 0;
    ResourcePool pool(limits);
    const Room room = pool.room_for(cost);
    int cameras = 0;
    for (; pool.fits(cost); ++cameras) pool.reserve(pool.next(cost));
    RC_ASSERT(cameras == room.cameras);
    RC_ASSERT(pool.settled().software == room.spilled);
    RC_ASSERT(std::abs(pool.settled().shared - room.shared) <= 0.5 + slack);
  }));
}

ResourceLimits decoders_and_cores(double decoders, double host_cores, int watermark = 0) {
  ResourceLimits limits{.watermark = watermark};
  limits.total[sessions] = decoders;
  limits.total[throughput] = 1;
  limits.total[cores] = host_cores;
  return limits;
}

CameraCost camera(double share, double cores_in_software, int streams_a_decoder = 1) {
  CameraCost cost{.hardware = Amounts{}, .software = Amounts{}};
  (*cost.hardware)[sessions] = 1;
  (*cost.hardware)[throughput] = share;
  (*cost.software)[cores] = cores_in_software;
  if (streams_a_decoder > 1) cost.shared.emplace(*cost.hardware)[sessions] = 1.0 / streams_a_decoder;
  return cost;
}

TEST(ResourcePool, CamerasGoOnInSoftwareWhenTheDecodersOrTheirThroughputRunOut) {
  const ResourcePool pool(decoders_and_cores(100, 16).with_headroom(0.25));
  const Room small = pool.room_for(camera(0.001, 0.5));
  EXPECT_EQ(small.cameras, 75 + 24);
  EXPECT_EQ(small.spilled, 24);
  EXPECT_EQ(small.bottleneck, cores);

  const Room large = pool.room_for(camera(0.05, 2));
  EXPECT_EQ(large.cameras, 15 + 6);
  EXPECT_EQ(large.spilled, 6);
  EXPECT_EQ(pool.room_for(camera(0.05, 13)).bottleneck, throughput);
}

TEST(ResourcePool, ANewcomerThatIsDearInSoftwareDisplacesCamerasThatAreCheapThere) {
  ResourcePool pool(decoders_and_cores(100, 8));
  const CameraCost cheap = camera(0.05, 1);
  const CameraCost dear = camera(0.1, 8);
  for (int i = 0; i < 20; ++i) pool.reserve(pool.next(cheap));
  EXPECT_EQ(pool.next(cheap).route, DecodeRoute::software);
  EXPECT_EQ(pool.next(dear).route, DecodeRoute::hardware);
  EXPECT_EQ(pool.room_for(dear).cameras, 4);
  EXPECT_EQ(pool.room_for({dear.hardware}).cameras, 4);

  const Reservation newcomer = pool.next(dear);
  pool.reserve(newcomer);
  EXPECT_EQ(pool.settled().software, 2);
  EXPECT_NEAR(pool.used(throughput), 1, slack);
  EXPECT_EQ(pool.room_for(cheap).cameras, 6);
  pool.release(newcomer);
  EXPECT_EQ(pool.settled().software, 0);
}

TEST(ResourcePool, WhenNoDecoderIsLeftASmallStreamGivesItsOwnToALargeOne) {
  ResourcePool pool(decoders_and_cores(10, 1));
  const CameraCost small = camera(0.001, 0.125);
  const CameraCost large = camera(0.01, 1);
  for (int i = 0; i < 10; ++i) pool.reserve(pool.next(small));
  EXPECT_EQ(pool.next(small).route, DecodeRoute::software);
  EXPECT_EQ(pool.next(large).route, DecodeRoute::hardware);
  EXPECT_EQ(pool.room_for(large).cameras, 8);
}

TEST(ResourcePool, AMixIsNeverOverbookedOnceCamerasHaveMadeWay) {
  EXPECT_TRUE(rc::check([] {
    const ResourceLimits limits =
        decoders_and_cores(any_between(20, 60), any_between(1, 16), 10).with_headroom(0.1);
    const auto any_camera = [] {
      return camera(any_between(0.005, 0.05), any_between(0.1, 2), *rc::gen::element(1, 5));
    };
    const std::array kinds{any_camera(), any_camera(), any_camera()};
    ResourcePool pool(limits);
    for (int i = 0; i < 150; ++i) {
      const CameraCost& cost = kinds.at(static_cast<std::size_t>(any_between(0, 2.999)));
      if (pool.fits(cost)) pool.reserve(pool.next(cost));
    }
    for (const Resource resource : {sessions, throughput, cores})
      RC_ASSERT(pool.used(resource) <= limits.available(resource) + slack);
  }));
}

TEST(ResourcePool, StreamsShareOnlyOnALargeSiteWhereADecoderEachWouldRunOutFirst) {
  const ResourceLimits limits = decoders_and_cores(288, 0, 128).with_headroom(0.1);
  const Room large = ResourcePool(limits).room_for(camera(1.0 / 219, 1, 5));
  EXPECT_EQ(large.cameras, 197);
  EXPECT_EQ(large.shared, 0);

  const CameraCost small = camera(1.0 / 1512, 1, 5);
  ResourcePool pool(limits);
  for (int i = 0; i < 128; ++i) pool.reserve(pool.next(small));
  EXPECT_EQ(pool.settled().shared, 0);
  EXPECT_EQ(pool.next(small).route, DecodeRoute::shared);
  // The first ones share too in the end, so the order of arrival does not change the count.
  EXPECT_EQ(128 + pool.room_for(small).cameras, 1296);
}

TEST(ResourcePool, ACameraThatFitsNowhereNeverTakesTheLastOfTheCores) {
  ResourcePool pool(decoders_and_cores(1000, 10).with_headroom(0.2));
  const CameraCost cost = camera(0.1, 1);
  for (int i = 0; i < 20; ++i) pool.reserve(pool.next(cost));
  EXPECT_NEAR(pool.used(cores), 10, 1);
  for (int i = 0; i < 20; ++i) pool.reserve(pool.next(cost));
  EXPECT_LE(pool.used(cores), 10);
}

}  // namespace
}  // namespace ocelli
