#include "service/fleet/liveness.h"

#include <gmock/gmock.h>

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Health = Liveness::Health;

constexpr Seconds duration{15};

struct Leases : ::testing::Test {
  Leases() {
    for (const char* worker : {"a", "b"}) liveness.renewed(worker, duration, now);
  }

  void pass(int seconds, std::initializer_list<const char*> renewing = {}) {
    for (int i = 0; i < seconds; ++i) {
      liveness.advance(now += 1s);
      for (const char* worker : renewing) liveness.renewed(worker, duration, now);
    }
  }

  Liveness liveness;
  Instant now{1h};
};

TEST_F(Leases, ASilentWorkerIsLateAndIsDeadOnlyOnceConfirmed) {
  pass(7, {"b"});
  EXPECT_EQ(liveness.health("a"), Health::timely);
  pass(8, {"b"});
  EXPECT_THAT(liveness.overdue(), IsEmpty());
  pass(1, {"b"});
  EXPECT_THAT(liveness.overdue(), ElementsAre("a"));
  EXPECT_EQ(liveness.health("a"), Health::late);
  liveness.confirm_dead("a");
  EXPECT_EQ(liveness.health("a"), Health::dead);
  pass(1, {"a"});
  EXPECT_EQ(liveness.health("a"), Health::timely);
}

TEST_F(Leases, AnOutageGivesAWholeDuration) {
  pass(14, {"b"});
  liveness.interrupt(now);
  pass(15, {"b"});
  EXPECT_THAT(liveness.overdue(), IsEmpty());
  pass(1, {"b"});
  EXPECT_THAT(liveness.overdue(), ElementsAre("a"));
}

TEST_F(Leases, ASuspensionDuringTheDirectReadVoidsIt) {
  pass(16, {"b"});
  liveness.advance(now += 60s);
  liveness.confirm_dead("a");
  EXPECT_NE(liveness.health("a"), Health::dead);
  EXPECT_THAT(liveness.overdue(), IsEmpty());
}

TEST_F(Leases, AnOutageRaisesNobodyFromTheDead) {
  pass(16, {"b"});
  liveness.confirm_dead("a");
  liveness.interrupt(now);
  pass(10);
  pass(1, {"b"});
  EXPECT_EQ(liveness.health("a"), Health::dead);
  EXPECT_EQ(liveness.silence("a"), 27s);
}

TEST_F(Leases, WhenAllFellSilentTheFirstRenewalGivesTheOthersTime) {
  pass(30);
  liveness.confirm_dead("a");
  liveness.confirm_dead("b");
  pass(1, {"b"});
  EXPECT_NE(liveness.health("a"), Health::dead);
  EXPECT_TRUE(liveness.settling());
}

TEST_F(Leases, SettlesOnceAllHaveRenewedOrAThirdOfADurationHasPassed) {
  liveness.interrupt(now);
  pass(1, {"a"});
  EXPECT_TRUE(liveness.settling());
  pass(1, {"b"});
  EXPECT_FALSE(liveness.settling());
  liveness.interrupt(now);
  pass(5, {"a"});
  EXPECT_FALSE(liveness.settling());
  EXPECT_EQ(liveness.health("b"), Health::late);
}

TEST_F(Leases, NobodyWaitsForAWorkerThatHasStopped) {
  liveness.stopped("a", now);
  pass(10);
  pass(1, {"b"});
  EXPECT_EQ(liveness.health("a"), Health::dead);
  EXPECT_FALSE(liveness.settling());
}

TEST_F(Leases, AWorkerThatIsOnlyExpectedGetsADurationToo) {
  pass(6, {"a", "b"});
  liveness.expect("c", duration, now);
  EXPECT_FALSE(liveness.settling());
  pass(15, {"a", "b"});
  EXPECT_THAT(liveness.overdue(), IsEmpty());
  liveness.expect("c", duration, now);
  pass(1, {"a", "b"});
  EXPECT_THAT(liveness.overdue(), ElementsAre("c"));
}

}  // namespace
}  // namespace ocelli::fleet
