// Looks in the cost model, in its correction and in admission.
#include <gmock/gmock.h>

#include "pipeline/media/profile.h"
#include "pipeline/resources/device_capacity.h"
#include "pipeline/resources/fleet/camera_class.h"
#include "pipeline/resources/look_rate.h"
#include "pipeline/resources/mix.h"
#include "pipeline/resources/named_costs.h"
#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;

constexpr LookCosts on_gpu{.per_second = 1000, .busy_seconds = 2e-3, .host_seconds = 1e-4};
constexpr LookCosts on_cpu{.per_second = 400, .busy_seconds = 0.04, .host_seconds = 0.04};
constexpr double busy_rate = busy_looks_per_second({});
const Workload camera{parse_profile("1920x1080@25:h264")};

Machine looking_machine() {
  Machine machine = testing::pretend_machine();
  machine.costs.looks = on_gpu;
  machine.limits.total[Resource::looks] = on_gpu.per_second;
  return machine;
}

// What the model adds to a camera's cost.
Amounts cost_of_looks(CostModel model, const Workload& workload = camera) {
  Amounts with = model.cost(workload, DecodeRoute::none);
  model.looks = {};
  return with -= model.cost(workload, DecodeRoute::none);
}

TEST(LookCosts, ACameraTakesTheBusyShareOfABusyOnesLooks) {
  CostModel model = looking_machine().costs;
  model.scale[Resource::gpu_time] = 3;
  const Amounts cost = cost_of_looks(model);
  EXPECT_DOUBLE_EQ(cost[Resource::looks], 0.2 * busy_rate);
  EXPECT_NEAR(cost[Resource::gpu_time], 0.2 * busy_rate / 1000, 1e-12);
  EXPECT_NEAR(cost[Resource::host_cpu], 0.2 * busy_rate * 1e-4, 1e-12);
  EXPECT_DOUBLE_EQ(cost_of_looks(model, {camera.stream, {.fps = 1}})[Resource::looks],
                   0.2 * busy_looks_per_frame);
  EXPECT_EQ(cost_of_looks(model, {camera.stream, {.detection = {.enabled = false}}}), Amounts{});
}

TEST(LookCosts, OnTheCpuTheyTakeCores) {
  CostModel model = CostModel::typical(DeviceKind::cpu);
  model.looks = on_cpu;
  model.look_scale = 1.5;
  EXPECT_NEAR(cost_of_looks(model)[Resource::host_cpu], 0.2 * busy_rate * 0.06, 1e-12);
  EXPECT_EQ(cost_of_looks(model)[Resource::gpu_time], 0);
}

TEST(LookCosts, AreSavedWithAModelAndOnlyThen) {
  CostModel model = looking_machine().costs;
  model.look_scale = 1.25;
  model.busy_share = 0.6;
  EXPECT_EQ(cost_of_looks(model_from(named_model(model))), cost_of_looks(model));
  const NamedCosts without = named_model(testing::pretend_machine().costs);
  EXPECT_THAT(without, ::testing::Not(Contains(::testing::Key(HasSubstr("looks")))));
  EXPECT_EQ(model_from(without).cost(camera, DecodeRoute::none)[Resource::looks], 0);
}

TEST(LookCosts, PlansAndAFleetsClassesCountThem) {
  Machine machine = looking_machine();
  machine.costs.busy_share = 1;
  const CameraGroup group{1, camera};
  const MixFill fill = fill_device(machine, {&group, 1}, 0);
  EXPECT_EQ(fill.cameras, static_cast<int>(1 / (busy_rate / 1000 + 25 * 2e-5 / 4)));  // analysed at half size
  EXPECT_EQ(fill.bottleneck, Resource::gpu_time);
  EXPECT_THAT(suggest_changes(machine, {&group, 1}, 0),
              Contains(Field(&Suggestion::change, HasSubstr("detection.fps"))));

  CameraClasses classes;
  for (const DetectionSettings detection : {DetectionSettings{}, {.fps = 2}, {.enabled = false}}) {
    const Workload workload{camera.stream, {.detection = detection}};
    EXPECT_EQ(cost_of_looks(machine.costs, classes.of(workload, false, {})->workload)[Resource::looks],
              cost_of_looks(machine.costs, workload)[Resource::looks]);
  }
}

TEST(LookCosts, LooksThatDoNotFitFillTheDeviceAndOverdrawNothing) {
  Machine machine = looking_machine();
  machine.limits.headroom = 0.1;
  const auto booked = [&] { return machine.costs.cost(camera, DecodeRoute::none) * 150; };
  EXPECT_EQ(bookable_share(machine.costs, machine.limits, booked()), 0.2);
  machine.costs.busy_share = 2;
  machine.costs.busy_share = bookable_share(machine.costs, machine.limits, booked());
  EXPECT_NEAR(booked()[Resource::gpu_time], 0.9, 1e-9);
}

// On 16 cores, with every look made, at its calibrated cost.
Observation seeing(bool gpu, int cameras, double busy_share) {
  const LookCosts costs = gpu ? on_gpu : on_cpu;
  const double looks = busy_share * cameras * busy_rate;
  Observation seen{.cameras = cameras, .limit = {{1, 1, 1, gpu ? 1.0 : 0.0, 1, 16, 1, 1}}};
  seen.looks = {costs, 0.2, cameras, cameras * busy_rate, looks, looks, looks * costs.busy_seconds};
  seen.predicted[Resource::host_cpu] = 2;
  seen.measured[Resource::host_cpu] = 2 + looks * costs.host_seconds;
  return seen;
}

TEST(LookCorrection, TheBusyShareRisesAtOnceAndFallsSlowlyButNotToNothing) {
  Correction correction = correction_from(seeing(true, 50, 0.8));
  EXPECT_DOUBLE_EQ(correction.busy_share.value(), 0.8);
  EXPECT_EQ(correction.basis[Resource::looks], Basis::measured);
  correction = correction_from(seeing(true, 50, 0), correction);
  EXPECT_NEAR(correction.busy_share.value(), 0.725, 1e-9);
  for (int window = 0; window < 100; ++window) correction = correction_from(seeing(true, 50, 0), correction);
  EXPECT_NEAR(correction.busy_share.value(), 0.05, 1e-3);
}

TEST(LookCorrection, MissedLooksCountAsAskedFor) {
  Observation seen = seeing(true, 50, 0.5);
  seen.looks.asked *= 2;
  EXPECT_DOUBLE_EQ(correction_from(seen).busy_share.value(), 1);
}

TEST(LookCorrection, OneBusyCameraIsCountedButSaysNothingOfOthers) {
  const Correction correction = correction_from(seeing(false, 1, 1));
  EXPECT_EQ(correction.busy_share, 0.2);
  EXPECT_EQ(correction.basis[Resource::looks], Basis::estimated);
  EXPECT_NEAR(correction.fixed[Resource::looks], 0.8 * busy_rate, 1e-9);
  EXPECT_NEAR(correction.fixed[Resource::host_cpu], 0.8 * busy_rate * 0.04, 1e-9);
}

TEST(LookCorrection, TheCoresOfLooksAreNotChargedToFrames) {
  for (const bool gpu : {false, true})
    EXPECT_NEAR(correction_from(seeing(gpu, 64, 0.3)).scale[Resource::host_cpu], 1, 1e-9);
  Observation slower = seeing(false, 64, 0.3);
  slower.measured[Resource::host_cpu] += slower.looks.busy / 2;
  slower.looks.busy *= 1.5;
  const Correction correction = correction_from(slower);
  EXPECT_NEAR(correction.scale[Resource::host_cpu], 1, 1e-9);
  EXPECT_NEAR(correction.look_scale, 1.5, 1e-9);
}

TEST(LookCorrection, SmallBatchesDoNotRaiseALooksCostUntilTheDetectorIsBusy) {
  const auto scale = [](double share) {
    Observation seen = seeing(true, 64, 1);
    seen.looks.made = share * on_gpu.per_second;
    seen.looks.busy = 3 * seen.looks.made * on_gpu.busy_seconds;
    return correction_from(seen).look_scale;
  };
  EXPECT_EQ(scale(0.15), 1);
  EXPECT_NEAR(scale(0.32), 3, 1e-9);
}

TEST(LookCorrection, AGpuThatLooksAndAnalysisFillTogetherIsCountedOnce) {
  Observation seen = seeing(true, 64, 1);
  seen.looks.made = 0.4 * on_gpu.per_second;
  seen.looks.busy = seen.looks.made * on_gpu.busy_seconds;
  seen.predicted[Resource::gpu_time] = 0.6;
  seen.measured[Resource::gpu_time] = 1;
  EXPECT_NEAR(correction_from(seen).scale[Resource::gpu_time], 1, 1e-9);
}

}  // namespace
}  // namespace ocelli
