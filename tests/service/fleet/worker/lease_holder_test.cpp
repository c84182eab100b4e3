#include "service/fleet/worker/lease_holder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "tests/service/fleet/kube/mock_api.h"
#include "tests/support/eventually.h"

namespace ocelli::fleet {
namespace {

TEST(LeaseHolder, RepublishesAMachineOnlyForAMaterialChange) {
  Machine published;
  published.limits.total[Resource::host_cpu] = 10;
  published.limits.total[Resource::decoder_sessions] = std::numeric_limits<double>::infinity();
  const auto differs = [&](const auto& change) {
    Machine measured = published;
    change(measured);
    return differs_materially(published, measured);
  };
  EXPECT_FALSE(differs([](Machine& now) { now.limits.fixed[Resource::host_cpu] = 0.2; }));
  EXPECT_FALSE(differs([](Machine& now) { now.costs.scale[Resource::host_cpu] = 1.03; }));
  EXPECT_TRUE(differs([](Machine& now) { now.costs.scale[Resource::host_cpu] = 1.1; }));
  EXPECT_TRUE(differs([](Machine& now) { now.limits.total[Resource::host_cpu] = 9; }));
  EXPECT_TRUE(differs([](Machine& now) { now.limits.total[Resource::decoder_sessions] = 300; }));
}

TEST(LeaseHolder, DoesNotJoinWithoutItsLabelsForOneRefusal) {
  using testing::MockApi;
  const MockApi api({MockApi::failure(403, "Forbidden"),
                     {.body = R"({"metadata":{"resourceVersion":"1","labels":{"site":"north"}}})"}});
  kube::Client client(api.cluster());
  std::atomic<bool> joined = false;
  const LeaseHolder holder(
      client, {.name = "w", .node = "n"}, [] { return Machine(); }, [&] { joined = true; });
  ASSERT_TRUE(testing::eventually([&] { return joined.load(); }));
  const auto calls = api.calls();
  const auto first = std::ranges::find(calls, "POST", &MockApi::Call::method);
  ASSERT_NE(first, calls.end());
  EXPECT_NE(first->body.find("north"), std::string::npos);
}

}  // namespace
}  // namespace ocelli::fleet
