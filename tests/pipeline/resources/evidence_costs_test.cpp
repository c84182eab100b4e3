#include "pipeline/resources/evidence_costs.h"

#include <gmock/gmock.h>

#include "pipeline/resources/mix.h"
#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using testing::pretend_machine;

constexpr Resource cores = Resource::host_cpu;
constexpr EvidencePolicy both{.picture = true, .clip = true};

Workload two_streams(const EvidencePolicy& evidence = both, const char* main = "1920x1080@25:h264:4M") {
  return {.stream = parse_profile("640x360@25:h264:600k"), .evidence = evidence, .main = parse_profile(main)};
}

Workload with_privacy(Workload workload) {
  workload.analysis.privacy = {{{0, 0}, {1, 0}, {0, 1}}};
  return workload;
}

Amounts cost(const Workload& workload, const CostModel& model = pretend_machine().costs) {
  return model.cost(workload, DecodeRoute::hardware);
}

TEST(MainStreamCost, IsNothingWithoutEvidence) {
  Workload alone = two_streams({});
  alone.main.reset();
  EXPECT_EQ(cost(two_streams({})), cost(alone));
}

TEST(MainStreamCost, IsAConnectionAndAPreRollButNothingOfTheGpu) {
  CostModel model = pretend_machine().costs;
  model.evidence.events_per_hour = 0;
  model.simulated = true;
  Workload alone = two_streams();
  alone.main.reset();
  Amounts more = cost(two_streams(), model);
  more -= cost(alone, model);
  EXPECT_NEAR(more[cores], 25 * (4e-4 + 2e-4) / 2, 1e-12);
  EXPECT_NEAR(more[Resource::host_memory], model.calibration.live.bytes + 5e6, 0.2e6);
  EXPECT_EQ(more[Resource::descriptors], model.calibration.live.descriptors);
  EXPECT_EQ(more[Resource::network], 4'280'000);
  for (const Resource resource : all_resources) {
    if (of_host(resource)) continue;
    EXPECT_EQ(more[resource], 0) << to_string(resource);
  }
}

TEST(MainStreamCost, OnlyStreamsFromOtherHostsTakeTheNetwork) {
  Workload workload = two_streams();
  workload.main_local = true;
  EXPECT_EQ(cost(workload)[Resource::network], 642'000);
  workload.local = true;
  EXPECT_EQ(cost(workload)[Resource::network], 0);
}

// The pretend machine decodes a frame of 1080p in 20 ms.
TEST(EvidenceCosts, APictureIsDecodedFromTheLastKeyframe) {
  const Calibration calibration = pretend_machine().costs.calibration;
  const EvidenceCosts each_second{.events_per_hour = 3600};
  const auto pictures = [&](const Workload& workload) {
    return each_second.work(calibration, workload).pictures;
  };
  EXPECT_NEAR(pictures(two_streams()), 0.02 * (25 + 6 + 3), 1e-9);
  EXPECT_NEAR(pictures(two_streams(both, "1920x1080@25:mjpeg")), 0.02 * (6 + 3), 1e-9);
  EXPECT_NEAR(pictures({.evidence = both}), 0.02 * 3, 1e-9);
  EXPECT_EQ(pictures(two_streams({.clip = true})), 0);
}

TEST(EvidenceCosts, PicturesBeyondTheirPoolCostNoMoreCameras) {
  const auto cameras = [](double events_per_hour) {
    Machine machine = pretend_machine();
    machine.costs.evidence.events_per_hour = events_per_hour;
    return fill_device(machine, std::vector<CameraGroup>{{1, two_streams({.picture = true})}}, 0).cameras;
  };
  EXPECT_EQ(cameras(0), static_cast<int>(16 / 0.015));
  EXPECT_LT(cameras(18), cameras(0));
  EXPECT_LT(cameras(360), cameras(18));
  EXPECT_EQ(cameras(3600), cameras(360));
  EXPECT_EQ(cameras(3600), static_cast<int>((16 - 8) / 0.015));
}

TEST(EvidenceCosts, ACameraRecordsAroundEachEventAndAtMostAlways) {
  EXPECT_DOUBLE_EQ(EvidenceCosts{}.recorded_share(both), 0.32);
  EXPECT_DOUBLE_EQ(EvidenceCosts{}.recorded_share({.clip = true, .max_event = Seconds(1)}), 0.13);
  EXPECT_EQ(EvidenceCosts{}.recorded_share({.picture = true}), 0);
  EXPECT_EQ(EvidenceCosts{.events_per_hour = 3600}.recorded_share(both), 1);
}

TEST(EvidenceCosts, NoMoreBlankingIsAdmittedThanItsThreadsCanDo) {
  EXPECT_EQ(cost(two_streams())[Resource::clip_encoders], 0);
  EXPECT_EQ(cost(with_privacy(two_streams({.picture = true})))[Resource::clip_encoders], 0);
  const Workload blanked = with_privacy(two_streams({.clip = true}));
  EXPECT_NEAR(cost(blanked)[cores] - cost(two_streams({.clip = true}))[cores],
              cost(blanked)[Resource::clip_encoders], 1e-9);

  // While it records, each takes 25 frames of 20 ms to decode and 60 ms to encode: 2 of the 4 threads.
  const std::vector<CameraGroup> mix{{100, blanked}};
  const MixFill fill = fill_device(pretend_machine(), mix, 0);
  EXPECT_EQ(fill.bottleneck, Resource::clip_encoders);
  EXPECT_EQ(fill.cameras, 4);
  EXPECT_THAT(suggest_changes(pretend_machine(), mix, 0),
              ::testing::Contains(::testing::Field(&Suggestion::change, HasSubstr("evidence.encoders: 8"))));
}

TEST(Suggestions, ASubstreamKeepsItsEvidenceAtFullSize) {
  Machine machine = pretend_machine();
  machine.limits.total[Resource::network] = 2e9;
  const std::vector<CameraGroup> mix{
      {800, {.stream = parse_profile("1920x1080@25:h264:4M"), .evidence = both}}};
  const auto suggestions = suggest_changes(machine, mix, 0);
  const auto substream = std::ranges::find_if(
      suggestions, [](const Suggestion& each) { return each.change.find("substream") != std::string::npos; });
  ASSERT_NE(substream, suggestions.end());
  EXPECT_LT(substream->devices, devices_needed(machine, mix, 0));
  EXPECT_EQ(substream->fill.bottleneck, Resource::network);
  EXPECT_NEAR(substream->fill.cameras, 2e9 / (1.07 * 4.6e6), 2);
}

}  // namespace
}  // namespace ocelli
