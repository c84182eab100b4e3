#pragma once

#include <gmock/gmock.h>

#include "tests/pipeline/capture/mock_camera.h"
#include "tests/pipeline/capture/recorder.h"
#include "tests/pipeline/media/sample_video.h"

namespace ocelli::testing {

// One capture, and a clip with a keyframe every five frames for its camera to send.
struct CaptureFixture : ::testing::Test {
  using Reply = MockCamera::Reply;
  using Request = MockCamera::Request;
  using MaybeReply = std::optional<Reply>;
  using States = std::vector<CameraState>;

  std::vector<AccessUnit> clip(int frames = 12, Codec codec = Codec::h264) const {
    EncoderOptions encoding = encoding_of(scene, codec);
    encoding.keyframe_interval = 5;
    return encode_scene(scene, frames, encoding);
  }

  void open(const Source& source) { capture = supervisor.emplace(options).open(source, recorder); }

  void expect_failure(CameraState state, const std::string& reason) const {
    const Recorder::Record record = recorder.await_states(1);
    EXPECT_EQ(record.states, States{state});
    EXPECT_THAT(record.reason, ::testing::HasSubstr(reason));
  }

  SyntheticScene scene = busy_scene();
  CaptureOptions options = patient_capture;
  std::optional<MockCamera> camera;
  Recorder recorder;
  std::optional<CaptureSupervisor> supervisor;
  std::unique_ptr<Capture> capture;
};

}  // namespace ocelli::testing
