#include "pipeline/engine/decoding_pools.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <utility>

namespace ocelli {
namespace {

std::pair<int, int> policy_and_niceness() {
  return {sched_getscheduler(0), getpriority(PRIO_PROCESS, 0)};
}

std::pair<int, int> of_software_decoding(DeviceKind kind) {
  std::pair<int, int> found;
  software_decoding_pool({.kind = kind}, 1)->post([&] { found = policy_and_niceness(); });
  return found;
}

TEST(DecodingPools, BesideAGpuSoftwareDecodingInterruptsNoThreadAndIsNoNicer) {
  EXPECT_EQ(of_software_decoding(DeviceKind::cuda), std::pair(SCHED_BATCH, policy_and_niceness().second));
  EXPECT_EQ(of_software_decoding(DeviceKind::cpu), policy_and_niceness());
}

}  // namespace
}  // namespace ocelli
