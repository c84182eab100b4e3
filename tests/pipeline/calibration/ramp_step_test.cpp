#include "pipeline/calibration/ramp_step.h"

#include <gmock/gmock.h>

#include "pipeline/calibration/camera_sample.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/simulator/simulator.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;

TEST(RampStep, IsRealTimeOnlyWithEveryCameraAndAPunctualSimulator) {
  RampStep step{.cameras = 5, .real_time = {Verdict::real_time}};
  judge_step(step, 5);
  EXPECT_EQ(step.outcome, StepOutcome::real_time);
  judge_step(step, 4);
  EXPECT_EQ(step.outcome, StepOutcome::behind);
  step.simulator_lateness = Seconds(0.3);
  judge_step(step, 5);
  EXPECT_EQ(step.outcome, StepOutcome::invalid);
  EXPECT_THAT(step.real_time.reason, HasSubstr("300 ms late"));
}

TEST(CameraSample, StartsWithAKeyframeOrFailsWithoutSecrets) {
  const auto clip = calibration_sample(Codec::h264, small_sample);
  const Simulator simulator(clip, {.listen = "127.0.0.1:0"});
  const auto sample = record_sample({simulator.uri(1)}, Seconds(2.5));
  EXPECT_TRUE(sample.front().keyframe);
  EXPECT_EQ(sample.front().format->size, small_sample);
  EXPECT_GE(sample.size(), clip.size());
  EXPECT_THAT([&] { record_sample({simulator.uri(2), "me", "hunter2"}, Seconds(1)); },
              ::testing::ThrowsMessage<Error>(
                  ::testing::AllOf(HasSubstr("cannot record"), ::testing::Not(HasSubstr("hunter2")))));
}

}  // namespace
}  // namespace ocelli
