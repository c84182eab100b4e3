#include "service/fleet/worker/lease_holder.h"

#include <gtest/gtest.h>

#include <limits>

namespace ocelli::fleet {
namespace {

TEST(LeaseHolder, RepublishesAMachineOnlyForAMaterialChange) {
  Machine published;
  published.allowance.limit[Resource::host_cpu] = 10;
  published.allowance.limit[Resource::decoder_sessions] = std::numeric_limits<double>::infinity();
  const auto differs = [&](const auto& change) {
    Machine measured = published;
    change(measured);
    return differs_materially(published, measured);
  };
  EXPECT_FALSE(differs([](Machine& now) { now.allowance.fixed[Resource::host_cpu] = 0.2; }));
  EXPECT_FALSE(differs([](Machine& now) { now.scale[Resource::host_cpu] = 1.03; }));
  EXPECT_TRUE(differs([](Machine& now) { now.scale[Resource::host_cpu] = 1.1; }));
  EXPECT_TRUE(differs([](Machine& now) { now.allowance.limit[Resource::host_cpu] = 9; }));
  EXPECT_TRUE(differs([](Machine& now) { now.allowance.limit[Resource::decoder_sessions] = 300; }));
}

}  // namespace
}  // namespace ocelli::fleet
