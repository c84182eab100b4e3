#include "pipeline/calibration/ramp_search.h"

#include <gtest/gtest.h>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_between;

// Returns the number of steps.
int run(RampSearch& search, int limit, StepOutcome beyond = StepOutcome::behind) {
  int steps = 0;
  for (; search.next(); ++steps) search.record(*search.next() <= limit ? StepOutcome::real_time : beyond);
  return steps;
}

TEST(RampSearch, FindsAnyLimitFromAnyEstimate) {
  EXPECT_TRUE(rc::check([] {
    const auto limit = static_cast<int>(any_between(0, 1000));
    const auto most = static_cast<int>(any_between(1, 2000));
    RampSearch search(static_cast<int>(any_between(0, 2000)), most, 0);
    RC_ASSERT(run(search, limit) <= 25);
    RC_ASSERT(search.real_time() == std::min(limit, most));
    RC_ASSERT(search.behind().value_or(-1) == (limit < most ? limit + 1 : -1));
  }));
}

TEST(RampSearch, NeedsFourWindowsWhereTheEstimateIsGood) {
  for (int limit = 196; limit < 235; ++limit) {
    RampSearch search(214, 10000, 0.03);
    EXPECT_LE(run(search, limit), 4);
    EXPECT_LE(search.real_time(), limit);
    EXPECT_GE(search.real_time(), 0.97 * limit);
  }
}

TEST(RampSearch, RepeatsAnInvalidStepAndTakesNoneForALimit) {
  RampSearch search(10, 100, 0);
  search.record(StepOutcome::invalid);
  EXPECT_EQ(search.next(), 10);
  run(search, 12, StepOutcome::invalid);
  EXPECT_EQ(search.real_time(), 12);
  EXPECT_EQ(search.behind(), std::nullopt);
}

}  // namespace
}  // namespace ocelli
