#include <gmock/gmock.h>

#include "service/cli/views.h"
#include "service/tools/planning/plan.h"
#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli::cli {
namespace {

using ::testing::HasSubstr;

TEST(PlanText, SaysHowManyDevicesAndWhatWouldFitMore) {
  const v1::Mix mix = read_mix(std::vector<std::string>{"400x1920x1080@25:h264"}, {});
  EXPECT_THAT(plan_text(make_plan(testing::pretend_machine(), mix, {.headroom = 0.1, .spare = 2})),
              ::testing::AllOf(HasSubstr("4: 2 for the cameras and 2 spare"), HasSubstr("substream")));
}

}  // namespace
}  // namespace ocelli::cli
