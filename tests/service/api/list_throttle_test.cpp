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

}  // namespace
}  // namespace ocelli::testing
