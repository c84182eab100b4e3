#include "pipeline/calibration/ramp_step.h"

#include <gmock/gmock.h>

#include "pipeline/calibration/camera_sample.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/simulator/simulator.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/pretend_decoder_caps.h"
#include "tests/synthetic/synthetic_clip.h"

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

TEST(RampStep, DecodesEachCameraAsPlanned) {
  struct CountingDevice : testing::WatchedDevice {
    std::unique_ptr<Decoder> make(const StreamFormat& format, bool shared) override {
      ++(shared ? shared_decoders : private_decoders);
      return open_software_decoder(format);
    }
    std::atomic<int> shared_decoders = 0;
    std::atomic<int> private_decoders = 0;
  } device;
  device.claimed_info.decode_engines = 1;
  device.claimed_info.decoder_caps = testing::pretend_decoder_caps({Codec::h264});
  const SyntheticScene scene({.size = {64, 48}});
  const std::vector<DecoderPlan> plans{{}, {.shared = true}, {.shared = true}, {DecoderChoice::software}};

  const auto stop_once_all_stream = [](std::string_view phase, double) {
    if (phase != "connecting") throw std::range_error("interrupted");
  };
  EXPECT_THROW(run_step(device, encode_scene(scene, 5, encoding_of(scene)), plans,
                        {.on_progress = stop_once_all_stream}),
               std::range_error);
  EXPECT_EQ(device.private_decoders, 1);
  EXPECT_EQ(device.shared_decoders, 2);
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
