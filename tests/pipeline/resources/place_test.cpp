#include "pipeline/resources/place.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

constexpr Resource gpu = Resource::gpu_time;
constexpr Resource cpu = Resource::host_cpu;
constexpr Resource sessions = Resource::decoder_sessions;

Amounts amounts(std::initializer_list<std::pair<Resource, double>> values, double otherwise = 0) {
  Amounts all = Amounts::all(otherwise);
  for (const auto& [resource, value] : values) all[resource] = value;
  return all;
}

// Two GPUs of one process, with one decoder each.
struct Place : ::testing::Test {
  static ResourcePool device(double cores) {
    return ResourcePool({amounts({{gpu, 1}, {sessions, 1}, {cpu, cores}}, HUGE_VAL)}, true);
  }
  static CameraCost costing(double gpu_time, double cores = 0) {
    return {.software = amounts({{gpu, gpu_time}, {cpu, cores}})};
  }

  PlacementResult ask(const CameraCost& cost, const PlacementRequest& request = {}) const {
    return place(pools, std::array{PlacementOption{0, &cost}, PlacementOption{1, &cost}}, request);
  }
  Placement put(int device, const CameraCost& cost) {
    const Placement placement{device, cost.on(DecodeRoute::none)};
    reserve(pools, placement);
    return placement;
  }

  std::vector<ResourcePool> pools{device(8), device(8)};
};

TEST_F(Place, NamesTheDeviceThatComesClosest) {
  put(0, costing(0.75));
  put(1, costing(0.5));
  const auto [best, shortfall] = ask(costing(0.75));
  EXPECT_EQ(best.value().device, 1);
  EXPECT_EQ(shortfall.value().device, 1);
  EXPECT_EQ(shortfall.value().resource, gpu);
  EXPECT_EQ(shortfall.value().remaining, 0.5);
  EXPECT_FALSE(ask(costing(0.75), {.enforce = false}).shortfall);
  EXPECT_FALSE(place(pools, {}).best);
}

TEST_F(Place, CountsTheHostOnceAndLetsAMovingCameraTakeItsPartAlong) {
  put(0, costing(0.5));
  const Placement held = put(0, costing(0.25, 8));
  EXPECT_EQ(ask(costing(0, 1)).shortfall.value().resource, cpu);
  const auto [best, shortfall] = ask(costing(0.75, 8), {.held = held, .running = true});
  EXPECT_EQ(best.value().device, 1);
  EXPECT_FALSE(shortfall);
}

TEST_F(Place, NoiseInTheHostsLoadDoesNotOutweighTheDevicesOwn) {
  pools[0] = device(8.01);
  put(0, costing(0.125, 5));
  EXPECT_EQ(ask(costing(0.01, 0.01)).best.value().device, 1);
}

TEST_F(Place, PrefersAFullerDeviceToSpillingAndKeepsAnOpenDecoder) {
  const CameraCost cost{.hardware = amounts({{sessions, 1}}), .software = amounts({{cpu, 1}})};
  const Placement held = put(0, cost);
  put(1, costing(1));
  EXPECT_EQ(ask(cost).best.value().device, 1);
  release(pools, held);
  const Placement in_software{0, cost.on(DecodeRoute::software)};
  reserve(pools, in_software);
  const auto kept = ask(cost, {.held = in_software, .running = true, .keeps_route = true}).best.value();
  EXPECT_EQ(kept.device, 0);
  EXPECT_TRUE(kept.reservation.spilled);
}

TEST_F(Place, AReleaseReturnsExactlyWhatWasTaken) {
  EXPECT_TRUE(rc::check([&] {
    const Placement first = put(0, {testing::any_demand()});
    const Placement second = put(1, {testing::any_demand()});
    release(pools, first);
    release(pools, second);
    for (const ResourcePool& pool : pools) RC_ASSERT(pool.reserved().values == Amounts{}.values);
  }));
}

}  // namespace
}  // namespace ocelli
