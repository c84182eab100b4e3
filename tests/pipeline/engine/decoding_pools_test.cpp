#include "pipeline/engine/decoding_pools.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

namespace ocelli {
namespace {

int niceness_of_software_decoding(DeviceKind kind) {
  int niceness = 0;
  software_decoding_pool({.kind = kind}, 1)->post([&] { niceness = getpriority(PRIO_PROCESS, 0); });
  return niceness;
}

TEST(DecodingPools, SoftwareDecodingYieldsToOtherThreadsOnlyBesideAGpu) {
  const int own = getpriority(PRIO_PROCESS, 0);
  EXPECT_EQ(niceness_of_software_decoding(DeviceKind::cuda), std::min(own + 10, PRIO_MAX - 1));
  EXPECT_EQ(niceness_of_software_decoding(DeviceKind::cpu), own);
}

TEST(DecodingPools, BesideAGpuAThreadThatWakesInterruptsSoftwareDecoding) {
  int policy = SCHED_OTHER;
  software_decoding_pool({.kind = DeviceKind::cuda}, 1)->post([&] { policy = sched_getscheduler(0); });
  EXPECT_EQ(policy, SCHED_IDLE);
}

}  // namespace
}  // namespace ocelli
