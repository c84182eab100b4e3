#include "pipeline/capture/capture.h"

#include <list>

#include "tests/pipeline/capture/capture_fixture.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using enum CameraState;
using CaptureTest = testing::CaptureFixture;

TEST_F(CaptureTest, RefusesAnUnknownScheme) {
  EXPECT_THROW(open({"ftp://camera/live"}), Error);
}

TEST_F(CaptureTest, AClosedPortIsOfflineAndTheReasonHoldsNoSecret) {
  const std::string address = camera.emplace(nullptr, testing::MockCamera::Port::closed).address();
  for (const char* scheme : {"rtsp", "http"}) {
    testing::Recorder heard;
    CaptureSupervisor own(options);
    const auto opened = own.open({scheme + ("://admin:hush@" + address) + "/live?password=hush"}, heard);
    const auto record = heard.await_states(1);
    EXPECT_EQ(record.states, States{offline});
    EXPECT_THAT(record.reason, ::testing::StartsWith("cannot connect"));
    EXPECT_THAT(record.reason, ::testing::Not(::testing::HasSubstr("hush")));
  }
}

TEST_F(CaptureTest, ACameraThatAcceptsAndSaysNothingIsStalledAndRetried) {
  options.stall_timeout = Seconds(1);
  open({camera.emplace([](const Request&) { return Reply{0}; }).uri()});
  EXPECT_EQ(recorder.await_states(1).states.at(0), stalled);
  EXPECT_TRUE(camera->await("OPTIONS", 2));
}

TEST_F(CaptureTest, ReconnectsAfterTheCameraHangsUp) {
  open({camera.emplace().uri()});
  for (const std::size_t round : {1, 2}) {
    ASSERT_TRUE(camera->await("PLAY", round));
    camera->send(clip(1)[0]);
    recorder.await_units(round);
    camera->hang_up();
  }
  const auto record = recorder.await_states(4);
  EXPECT_EQ(record.states, (States{streaming, offline, streaming, offline}));
  EXPECT_EQ(record.reason, "the camera closed the connection");
}

TEST_F(CaptureTest, CamerasStuckInsideAPacketDelayNoOther) {
  supervisor.emplace(options);
  std::list<testing::MockCamera> stuck(6);
  for (auto& each : stuck) {
    testing::Recorder heard;
    const auto opened = supervisor->open({each.uri()}, heard);
    ASSERT_TRUE(each.await("PLAY"));
    each.send(clip(1)[0]);
    each.send(std::string("$\0\1\0half", 8));
    heard.await_units(1);
  }
  capture = supervisor->open({camera.emplace().uri()}, recorder);
  EXPECT_TRUE(
      testing::eventually([&] { return !camera->requests("PLAY").empty(); }, std::chrono::seconds(40)));
}

TEST_F(CaptureTest, ClosingDoesNotWaitForACameraThatDoesNotAnswer) {
  options.stall_timeout = Seconds(3600);
  open({camera.emplace([](const Request&) { return Reply{0}; }).uri()});
  ASSERT_TRUE(camera->await("OPTIONS"));
  capture.reset();
  supervisor.reset();
  EXPECT_EQ(recorder.record().states, States{});
}

TEST_F(CaptureTest, ClosingEndsTheSession) {
  open({camera.emplace().uri()});
  ASSERT_TRUE(camera->await("PLAY"));
  camera->send(clip(1)[0]);
  recorder.await_units(1);
  capture.reset();
  camera->send(clip(2)[1]);
  supervisor.reset();
  EXPECT_EQ(recorder.record().units.size(), 1U);
  EXPECT_EQ(recorder.record().states, States{streaming});
  EXPECT_TRUE(camera->await("TEARDOWN"));
}

TEST_F(CaptureTest, AFileLoopsWithContinuousTimesAndNeverRunsAhead) {
  const testing::TempDir dir;
  write_scene(dir / "a b.mp4", scene, 4, encoding_of(scene));
  const Instant start = std::chrono::steady_clock::now();
  open({"file://" + (dir / "a%20b.mp4").string()});
  const auto units = recorder.await_units(10).units;
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(units.at(i).time, scene.time(i));
    EXPECT_EQ(units[i].keyframe, i % 4 == 0);
    EXPECT_EQ(units[i].format, units[0].format);
    EXPECT_GE(units[i].arrival - start, scene.time(i));
  }
  capture.reset();
  supervisor.reset();
}

TEST_F(CaptureTest, AMissingFileIsOffline) {
  open({(testing::TempDir() / "gone.mp4").string()});
  expect_failure(offline, "gone.mp4: no such file");
}

TEST_F(CaptureTest, AMissingDeviceIsOffline) {
  open({"v4l2://" + (testing::TempDir() / "video0").string()});
  expect_failure(offline, "video0");
}

}  // namespace
}  // namespace ocelli
