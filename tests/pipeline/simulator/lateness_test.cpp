#include "pipeline/simulator/lateness.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

TEST(Lateness, ReportsTheLatestWindowAndAllTimeTotals) {
  Lateness lateness(10s);
  const Instant start = Instant() + 1h;
  for (int i = 1; i <= 99; ++i) lateness.record(start, i * 1ms, Lateness::Fate::sent);
  lateness.record(start + 5s, 3s, Lateness::Fate::dropped);

  const SimulatorStatus status = lateness.status(start + 10s);
  EXPECT_GE(status.lateness_p99, 99ms);
  EXPECT_LE(status.lateness_p99, 109ms);
  EXPECT_EQ(status.lateness_max, 3s);
  EXPECT_EQ(lateness.status(start + 12s).lateness_p99, 3s);

  const SimulatorStatus later = lateness.status(start + 17s);
  EXPECT_EQ(later.lateness_max, 0s);
  EXPECT_EQ(later.sent, 99U);
  EXPECT_EQ(later.dropped, 1U);
}

}  // namespace
}  // namespace ocelli
