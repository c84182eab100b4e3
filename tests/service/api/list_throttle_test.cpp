#include "service/api/list_throttle.h"

#include <future>
#include <optional>

#include "tests/service/failure.h"

namespace ocelli::testing {
namespace {

TEST(ListThrottle, ACallerWaitsForAFreeSlotUnlessItHasGone) {
  ListThrottle throttle(2);
  const auto gone = [] { return true; };
  ListThrottle::Turn first(throttle, gone);
  std::optional<ListThrottle::Turn> second(std::in_place, throttle, gone);
  EXPECT_THAT([&] { const ListThrottle::Turn third(throttle, gone); },
              fails_with(ErrorCode::unavailable, "cancelled"));

  EXPECT_THAT([&] { first.pause(); }, fails_with(ErrorCode::unavailable, "cancelled"));

  auto patient = std::async(std::launch::async, [&] { const ListThrottle::Turn turn(throttle, {}); });
  second.reset();
  EXPECT_NO_THROW(patient.get());
}

TEST(ListThrottle, ACallerThatFailsWhileItWaitsHoldsUpNobody) {
  ListThrottle throttle(1);
  std::optional<ListThrottle::Turn> first(std::in_place, throttle, Cancelled());
  const auto revoked = []() -> bool { throw Error(ErrorCode::unauthenticated, "revoked"); };
  EXPECT_THAT([&] { const ListThrottle::Turn second(throttle, revoked); },
              fails_with(ErrorCode::unauthenticated));
  first.reset();
  const auto give_up = Instant::clock::now() + std::chrono::seconds(10);
  EXPECT_NO_THROW(ListThrottle::Turn(throttle, [&] { return Instant::clock::now() > give_up; }));
}

}  // namespace
}  // namespace ocelli::testing
