#include "tests/pipeline/capture/capture_fixture.h"

namespace ocelli {
namespace {

using enum CameraState;
using testing::MockCamera;

struct RtspConnectionTest : testing::CaptureFixture {
  void connect(MockCamera::Quirk quirk = {}) { open({camera.emplace(std::move(quirk)).uri()}); }
  void connect_describing(const std::string& media) {
    connect([=](const Request& r) {
      return r.method == "DESCRIBE" ? MaybeReply(MockCamera::description(media)) : std::nullopt;
    });
  }
};

TEST_F(RtspConnectionTest, DeliversEachUnitWithoutWaitingForTheNext) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  std::size_t sent = 0;
  for (const AccessUnit& unit : clip()) {
    camera->send(unit);
    ++sent;
    ASSERT_EQ(recorder.await_units(sent).units.size(), sent);
  }
  EXPECT_EQ(recorder.record().states, States{streaming});
  testing::expect_scene(testing::decode_units(recorder.record().units), scene, 12);
}

TEST_F(RtspConnectionTest, KeepsTheTimesOfBFrames) {
  EncoderOptions encoding = encoding_of(scene);
  encoding.b_frames = 2;
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  for (const AccessUnit& unit : encode_scene(scene, 10, encoding)) camera->send(unit);
  testing::expect_scene(testing::decode_units(recorder.await_units(10).units), scene, 10);
}

TEST_F(RtspConnectionTest, FollowsTimestampsThatWrapOrJump) {
  using namespace std::chrono_literals;
  constexpr MediaTime before_wrap = 47'721'840ms;  // 2^32 ticks are 47,721,858.8 ms
  const std::vector<MediaTime> times{0ms, 40ms, 3h, -2h, -2h + 40ms};
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  auto sent = clip(5);
  for (int i = 0; i < 5; ++i) {
    sent[i].time = before_wrap + times[i];
    camera->send(sent[i]);
  }
  const auto units = recorder.await_units(5).units;
  for (int i = 0; i < 5; ++i) EXPECT_EQ(units.at(i).time - units[0].time, times[i]);
}

TEST_F(RtspConnectionTest, StartsAtAKeyframe) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  const auto units = clip();
  for (int i = 2; i < 7; ++i) camera->send(units[i]);
  const auto record = recorder.await_units(2);
  ASSERT_EQ(record.units.size(), 2U);
  EXPECT_TRUE(record.units[0].keyframe);
  EXPECT_EQ(record.damaged, 0);
}

TEST_F(RtspConnectionTest, ALostPacketCostsTheUnitsUpToTheNextKeyframe) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  const auto units = clip();
  for (int i = 0; i < 12; ++i) camera->send(units[i], i == 5 ? 5 : -1);  // inside a keyframe
  const auto record = recorder.await_units(7);
  ASSERT_EQ(record.units.size(), 7U);
  EXPECT_TRUE(record.units[5].keyframe);
  EXPECT_EQ(record.units[5].time - record.units[0].time, scene.time(10));
  EXPECT_GE(record.damaged, 4);
}

TEST_F(RtspConnectionTest, FollowsAChangeOfSize) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  camera->send(clip(1)[0]);
  AccessUnit smaller = encode_scene(scene, 1, {.profile = {{96, 64}}})[0];
  smaller.time = scene.time(1);
  camera->send(smaller);
  const auto units = recorder.await_units(2).units;
  EXPECT_EQ(units.at(1).format->size, (Size{96, 64}));
  EXPECT_EQ(testing::decode_units(units).at(1).image.layout().size, (Size{96, 64}));
}

TEST_F(RtspConnectionTest, SetsUpOnlyTheVideoWhenOtherTracksComeFirst) {
  connect_describing(std::string("m=audio 0 RTP/AVP 8\r\na=control:audio\r\n"
                                 "m=application 0 RTP/AVP 107\r\na=rtpmap:107 vnd.onvif.metadata/90000\r\n") +
                     MockCamera::h264_track);
  ASSERT_TRUE(camera->await("PLAY"));
  camera->send(clip(1)[0]);
  EXPECT_EQ(recorder.await_units(1).units.size(), 1U);
  ASSERT_EQ(camera->requests("SETUP").size(), 1U);
  EXPECT_TRUE(camera->requests("SETUP")[0].uri.ends_with("/video"));
}

TEST_F(RtspConnectionTest, SaysThatThereIsNoUsableVideo) {
  connect_describing("m=video 0 RTP/AVP 96\r\na=rtpmap:96 AV1/90000\r\na=control:video\r\n");
  expect_failure(offline, "no H.264, H.265 or MJPEG");
}

TEST_F(RtspConnectionTest, FindsATrackBelowThePathWhenTheCameraGivesNoBase) {
  connect([](const Request& r) {
    return r.method == "SETUP" && !r.uri.ends_with("/live/video") ? MaybeReply(Reply{404}) : std::nullopt;
  });
  EXPECT_TRUE(camera->await("PLAY"));
  EXPECT_EQ(recorder.record().states, States{});
}

TEST_F(RtspConnectionTest, SetsUpATrackUnderTheQueryThatNamesItsChannel) {
  open({camera.emplace().uri() + "?channel=2&stream=1"});
  ASSERT_TRUE(camera->await("SETUP"));
  EXPECT_EQ(camera->requests("SETUP")[0].uri, camera->uri() + "?channel=2&stream=1/video");
}

TEST_F(RtspConnectionTest, SaysThatThePathIsWrong) {
  connect([](const Request& r) { return r.method == "DESCRIBE" ? MaybeReply(Reply{404}) : std::nullopt; });
  expect_failure(offline, "no stream at this path");
}

TEST_F(RtspConnectionTest, KeepsTheSessionAliveAndBearsARefusal) {
  options.keep_alive = Seconds(0.01);
  connect(
      [](const Request& r) { return r.method == "GET_PARAMETER" ? MaybeReply(Reply{501}) : std::nullopt; });
  ASSERT_TRUE(camera->await("PLAY"));
  std::size_t sent = 0;
  for (const AccessUnit& unit : clip(3)) {
    camera->send(unit);
    ASSERT_TRUE(camera->await("GET_PARAMETER", ++sent));
  }
  EXPECT_EQ(recorder.await_units(3).states, States{streaming});
  EXPECT_EQ(camera->requests("GET_PARAMETER")[0].header("Session"), "1");
  EXPECT_EQ(camera->requests("GET_PARAMETER")[0].header("Content-Length"), "");
}

TEST_F(RtspConnectionTest, KeepsAliveWithOptionsWhereGetParameterIsNotOffered) {
  options.keep_alive = Seconds(0.01);
  connect([](const Request& r) {
    return r.method == "OPTIONS" ? MaybeReply({200, "Public: DESCRIBE, SETUP, PLAY\r\n"}) : std::nullopt;
  });
  ASSERT_TRUE(camera->await("PLAY"));
  camera->send(clip(1)[0]);
  EXPECT_TRUE(camera->await("OPTIONS", 3));
  EXPECT_TRUE(camera->requests("GET_PARAMETER").empty());
}

}  // namespace
}  // namespace ocelli
