#include "service/fleet/kube/election.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "service/fleet/kube/replies.h"
#include "tests/service/fleet/kube/mock_api.h"
#include "tests/service/fleet/kube/test_clock.h"
#include "tests/support/eventually.h"

namespace ocelli::kube {
namespace {

using testing::eventually;
using testing::MockApi;

// Two candidates, each with its own clock, and a server that stores one Lease.
class ElectionTest : public ::testing::Test {
 protected:
  ElectionTest() {
    a.emplace(a_client_, ElectionOptions{"lead", "a", duration, interval, a_clock.reader()});
    EXPECT_TRUE(eventually([&] { return a->leading(); }));
    b.emplace(b_client_, ElectionOptions{"lead", "b", duration, interval, b_clock.reader()});
    EXPECT_TRUE(eventually([&] { return b->leader() == "a"; }));
  }

  // Until b has acted on all that has happened so far.
  void let_b_try() {
    const int before = b_reads_;
    EXPECT_TRUE(eventually([&] { return b_reads_ >= before + 2; }));
  }

  void cut_a_off() {
    a_cut_off = true;
    EXPECT_TRUE(eventually([&] { return a_refusals_ > 0; }));
    let_b_try();
  }

  static constexpr std::chrono::seconds duration{15};
  static constexpr Seconds interval{0.01};
  std::atomic<bool> a_cut_off = false;
  std::atomic<bool> deleting = false;
  testing::TestClock a_clock;
  testing::TestClock b_clock;

 private:
  MockApi::Answer answer(const MockApi::Call& call) {
    const bool from_a = call.target.find("/namespaces/a/") != std::string::npos;
    if (from_a && a_cut_off) return ++a_refusals_, MockApi::failure(503);
    if (deleting.exchange(false)) lease_ = nullptr;
    if (call.method == "GET" && !from_a) ++b_reads_;
    if (call.method != "POST" && lease_.is_null()) return MockApi::failure(404);
    if (call.method != "GET") {
      const Json given = Json::parse(call.body);
      if (version_of(given) != version_of(lease_)) return MockApi::failure(409);
      lease_ = given;
      lease_["metadata"]["resourceVersion"] = std::to_string(++version_);
    }
    return {200, lease_.dump()};
  }

  Cluster as(const char* who) const {
    Cluster cluster = api_.cluster();
    cluster.name_space = who;
    return cluster;
  }

  Json lease_;
  int version_ = 0;
  std::atomic<int> a_refusals_ = 0;
  std::atomic<int> b_reads_ = 0;
  MockApi api_{[this](const MockApi::Call& call) { return answer(call); }};
  Client a_client_{as("a")};
  Client b_client_{as("b")};

 protected:
  std::optional<Election> a;
  std::optional<Election> b;
};

TEST_F(ElectionTest, HandsOverAtOnceWhenTheLeaderEnds) {
  EXPECT_FALSE(b->leading());
  a.reset();
  EXPECT_TRUE(eventually([&] { return b->leading(); }));
}

TEST_F(ElectionTest, ASuspendedLeaderStepsDownBeforeAnotherTakesOver) {
  cut_a_off();
  a_clock.advance(14);
  b_clock.advance(14);
  EXPECT_FALSE(a->leading());
  let_b_try();
  EXPECT_FALSE(b->leading());

  b_clock.advance(1);
  EXPECT_TRUE(eventually([&] { return b->leading(); }));
  a_cut_off = false;
  EXPECT_TRUE(eventually([&] { return a->leader() == "b"; }));
  EXPECT_FALSE(a->leading());
}

TEST_F(ElectionTest, ADeletedLeaseStillRunsItsCourse) {
  cut_a_off();
  deleting = true;
  let_b_try();
  EXPECT_FALSE(b->leading());
  b_clock.advance(15);
  EXPECT_TRUE(eventually([&] { return b->leading(); }));
}

}  // namespace
}  // namespace ocelli::kube
