#include "service/fleet/api/video_gaps.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "service/fleet/api/workers.h"
#include "tests/service/parse_message.h"

namespace ocelli::fleet {
namespace {

using testing::Text;

std::string times(int start, int end) {
  return fmt::format("start_time {{seconds: {}}} end_time {{seconds: {}}}", start, end);
}

HeldVideo holder(const std::string& worker, int start, int end) {
  const v1::ExportVideoResponse described = Text{"kept {" + times(start, end) + "}"};
  return {worker, described};
}

TEST(VideoGaps, TheBestWorkerHasTheMostOfTheTimeAskedFor) {
  const v1::ExportVideoRequest request = Text{times(100, 200)};
  const std::vector holders = {holder("a", 200, 300), holder("b", 0, 110), holder("c", 150, 170),
                               holder("d", 180, 200)};
  EXPECT_EQ(best_holder(request, holders), &holders[2]);
  EXPECT_EQ(best_holder(request, {}), nullptr);
}

TEST(VideoGaps, AreSplitWhereOtherWorkersHaveVideo) {
  const std::vector holders = {holder("a", 30, 60), holder("b", 10, 35), holder("c", 70, 80)};
  v1::ExportVideoResponse reply =
      Text{"gaps {" + times(0, 30) + " reason: 'none'} gaps {" + times(60, 100) + " reason: 'gone'}"};
  explain_gaps("a", holders, {{"d", no_answer("d")}}, reply);
  std::vector<std::string> gaps;
  for (const auto& gap : reply.gaps()) {
    gaps.push_back(
        fmt::format("{}-{} {}", gap.start_time().seconds(), gap.end_time().seconds(), gap.reason()));
  }
  const std::string doubt = "; it may be on worker d (worker d does not answer)";
  EXPECT_THAT(gaps, ::testing::ElementsAre(
                        "0-10 none" + doubt, "10-30 it is on worker b; export this time by itself",
                        "60-70 gone" + doubt, "70-80 it is on worker c; export this time by itself",
                        "80-100 gone" + doubt));
}

}  // namespace
}  // namespace ocelli::fleet
