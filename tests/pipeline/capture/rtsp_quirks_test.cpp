// What cameras do to RTSP over TCP, in a session's set-up and after it.
#include <fmt/core.h>
#include <glib.h>

#include "tests/pipeline/capture/capture_fixture.h"

namespace ocelli {
namespace {

using namespace std::string_literals;
using enum CameraState;
using testing::MockCamera;

struct RtspQuirksTest : testing::CaptureFixture {
  void connect(MockCamera::Quirk quirk = {}, const std::string& query = "") {
    open({camera.emplace(std::move(quirk)).uri() + query});
  }
  void connect_answering(const std::string& method, const Reply& reply) {
    connect([=](const Request& r) { return r.method == method ? MaybeReply(reply) : std::nullopt; });
  }
  // The camera has this description, and grants SETUP for only one path.
  void connect_to_track(const Reply& description, const std::string& path, const std::string& query = "") {
    connect(
        [=](const Request& r) {
          if (r.method == "DESCRIBE") return MaybeReply(description);
          const bool right =
              r.uri.starts_with("rtsp://127.0.0.1:") && r.uri.substr(r.uri.find('/', 7)) == path;
          return r.method == "SETUP" && !right ? MaybeReply(Reply{404}) : std::nullopt;
        },
        query);
  }
  static Reply with_control(const std::string& control) {
    return MockCamera::description("m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:" + control);
  }

  // `before` precedes each packet.
  void expect_video(int channel = 0, const std::string& before = "") {
    ASSERT_TRUE(camera->await("PLAY"));
    for (const AccessUnit& unit : units) {
      std::string frames;
      for (const auto& packet : camera->packets_of(unit))
        frames += before + MockCamera::frame_of(packet, channel);
      camera->send(frames);
    }
    const auto record = recorder.await_units(units.size());
    EXPECT_EQ(record.units.size(), units.size());
    EXPECT_EQ(record.states, States{streaming}) << record.reason;
    EXPECT_EQ(record.damaged, 0);
  }

  const std::vector<AccessUnit> units = clip(7);
};

TEST_F(RtspQuirksTest, OptionsIsRefused) {
  connect_answering("OPTIONS", {404});
  expect_video();
}

TEST_F(RtspQuirksTest, RepliesHaveBareLineFeedsAndAWrongOrNoSequenceNumber) {
  connect([](const Request& r) {
    Reply reply = MockCamera::usual_reply(r);
    if (reply.status == 0) return reply;
    std::erase(reply.body, '\r');
    reply.raw =
        fmt::format("RTSP/1.0 200\n{}{}content-length:{}\n\n{}", r.method == "SETUP" ? "" : "Cseq: 0\n",
                    reply.headers, reply.body.size(), reply.body);
    std::erase(reply.raw, '\r');
    return reply;
  });
  expect_video();
}

TEST_F(RtspQuirksTest, TheDescriptionHasNoLength) {
  connect_answering("DESCRIBE", {.raw = "RTSP/1.0 200 OK\r\nContent-Type: application/sdp\r\n\r\n"s +
                                        MockCamera::h264_track});
  expect_video();
}

TEST_F(RtspQuirksTest, AnInterimReplyComesFirst) {
  connect_answering("SETUP", {.raw = "RTSP/1.0 100 Continue\r\n\r\nRTSP/1.0 200 OK\r\nSession: 9\r\n\r\n"});
  expect_video();
  EXPECT_EQ(camera->requests("PLAY")[0].header("Session"), "9");
}

TEST_F(RtspQuirksTest, TheCameraHangsUpAfterTheDescription) {
  Reply description = MockCamera::description(MockCamera::h264_track);
  description.hang_up = true;
  connect_answering("DESCRIBE", description);
  expect_video();
}

TEST_F(RtspQuirksTest, TheCameraIsGoneBeforeItAnswersPlay) {
  std::atomic<int> complaints = 0;
  const auto count = [](const char*, GLogLevelFlags, const char*, gpointer sum) {
    ++*static_cast<std::atomic<int>*>(sum);
  };
  const guint handler = g_log_set_handler("GLib-GIO", G_LOG_LEVEL_CRITICAL, count, &complaints);
  options.first_retry = options.max_retry = Seconds(3600);
  connect_answering("PLAY", {0});
  EXPECT_TRUE(camera->await("PLAY"));
  camera.reset();
  expect_failure(offline, "cannot connect");
  capture.reset();
  supervisor.reset();
  g_log_remove_handler("GLib-GIO", handler);
  EXPECT_EQ(complaints, 0);
}

TEST_F(RtspQuirksTest, ASessionThatCannotBeUsedIsTornDown) {
  connect_answering("SETUP", {200, "Session: 5\r\nTransport: RTP/AVP;multicast\r\n"});
  ASSERT_TRUE(camera->await("TEARDOWN"));
  EXPECT_EQ(camera->requests("TEARDOWN")[0].header("Session"), "5");
}

TEST_F(RtspQuirksTest, TheTrackIsBeforeTheQuery) {
  connect_to_track(with_control("t1"), "/live/t1?channel=2", "?channel=2");
  expect_video();
}

TEST_F(RtspQuirksTest, TheTrackNamesAnAddressThatTheCameraDoesNotHave) {
  connect_to_track(with_control("rtsp://0.0.0.0/live/t1"), "/live/t1");
  expect_video();
}

TEST_F(RtspQuirksTest, TheContentBaseIsWrong) {
  Reply description = with_control("t1");
  description.headers += "Content-Base: rtsp://camera.invalid/other/\r\n";
  connect_to_track(description, "/live/t1");
  expect_video();
}

TEST_F(RtspQuirksTest, OnlyTheSecondVideoTrackCanBeSetUp) {
  connect_to_track(MockCamera::description(MockCamera::h264_track + with_control("t2").body), "/live/t2");
  expect_video();
}

TEST_F(RtspQuirksTest, SetupIsAnsweredWithoutATransportOrASession) {
  connect_answering("SETUP", {200});
  expect_video();
  EXPECT_EQ(camera->requests("PLAY")[0].header("Session"), "");
}

TEST_F(RtspQuirksTest, OtherChannelsAreGrantedAmongMalformedParameters) {
  connect_answering("SETUP", {200,
                              "Session: a$b+1 ; Timeout = 30\r\n"
                              "Transport: RTP/AVP/TCP;ssrc= 0x6f;Interleaved=100-101,mode=\"PLAY\"\r\n"});
  expect_video(100);
  EXPECT_EQ(camera->requests("PLAY")[0].header("Session"), "a$b+1");
}

TEST_F(RtspQuirksTest, VideoComesOnAnotherChannelThanWasGranted) {
  connect();
  expect_video(4, MockCamera::frame_of("\x80\x08\0\1\0\0\0\0\0\0\0\x09sound"s, 2));
}

TEST_F(RtspQuirksTest, AnEarlierClientsVideoComesBesideOurs) {
  connect();
  expect_video(0, MockCamera::frame_of("\x80\xe0\0\1\0\0\0\0\0\0\0\x09\x41stale"s, 2));
}

TEST_F(RtspQuirksTest, PlayIsGrantedOnlyForTheTrack) {
  connect([](const Request& r) {
    return r.method == "PLAY" && !r.uri.ends_with("/video") ? MaybeReply(Reply{404}) : std::nullopt;
  });
  ASSERT_TRUE(camera->await("PLAY", 3));
  expect_video();
}

TEST_F(RtspQuirksTest, PlayIsGrantedOnlyOnceEveryTrackIsSetUp) {
  connect([all = std::make_shared<bool>()](const Request& r) {
    *all = *all || r.uri.ends_with("/audio");
    if (r.method == "PLAY" && !*all) return Reply{455};
    return r.method != "DESCRIBE"
               ? MockCamera::usual_reply(r)
               : MockCamera::description(MockCamera::h264_track + "m=audio 0 RTP/AVP 8\r\na=control:audio"s);
  });
  ASSERT_TRUE(camera->await("PLAY", 5));
  expect_video();
}

TEST_F(RtspQuirksTest, TracksMustBeSetUpInTheOrderOfTheDescription) {
  connect([audio = std::make_shared<bool>()](const Request& r) {
    *audio = *audio || r.uri.ends_with("/audio");
    if (r.method == "SETUP" && !*audio) return Reply{455};
    return r.method != "DESCRIBE" ? MockCamera::usual_reply(r)
                                  : MockCamera::description("m=audio 0 RTP/AVP 8\r\na=control:audio\r\n"s +
                                                            MockCamera::h264_track);
  });
  expect_video();
}

TEST_F(RtspQuirksTest, NothingIsSentUntilEveryTrackIsSetUp) {
  options.stall_timeout = Seconds(1);
  connect_answering("DESCRIBE",
                    MockCamera::description(MockCamera::h264_track + "m=audio\r\na=control:audio"s));
  EXPECT_TRUE(testing::eventually([&] {
    return std::ranges::any_of(camera->requests("SETUP"),
                               [](const Request& r) { return r.uri.ends_with("/audio"); });
  }));
  EXPECT_GT(camera->connections(), 1);
}

TEST_F(RtspQuirksTest, TheCameraHangsUpOnPlayUntilEveryTrackIsSetUp) {
  connect([all = std::make_shared<bool>()](const Request& r) {
    *all = *all || r.uri.ends_with("/audio");
    if (r.method == "PLAY" && !*all) return Reply{.status = 0, .hang_up = true};
    if (r.method == "SETUP" && r.header("Transport").find("TCP") == std::string::npos) return Reply{461};
    return r.method != "DESCRIBE"
               ? MockCamera::usual_reply(r)
               : MockCamera::description(MockCamera::h264_track + "m=audio 0 RTP/AVP 8\r\na=control:audio"s);
  });
  EXPECT_TRUE(testing::eventually([&] {
    return std::ranges::any_of(camera->requests("SETUP"),
                               [](const Request& r) { return r.uri.ends_with("/audio"); });
  }));
}

TEST_F(RtspQuirksTest, VideoComesBeforeTheReplyToPlayOrInsteadOfIt) {
  options.keep_alive = Seconds(0.01);
  connect_answering("PLAY", {0});
  expect_video();
  EXPECT_TRUE(camera->await("GET_PARAMETER"));
}

TEST_F(RtspQuirksTest, StrayBytesAndMessagesComeBetweenPackets) {
  connect();
  expect_video(0, "\0\0RTSP/1.0 200 OK\r\nCSeq: 1\r\n\r\n\r\n$\0\0\0$\0\xff\xffjunk$"s);
}

TEST_F(RtspQuirksTest, TheCameraAsksWhetherWeAreThere) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  camera->send(
      "OPTIONS * RTSP/1.0\r\nCSeq: 71\r\n\r\nANNOUNCE * RTSP/1.0\r\nCSeq: 72\r\nContent-Length: "
      "3\r\n\r\nv=0");
  ASSERT_TRUE(camera->await("RTSP/1.0", 2));
  const auto answers = camera->requests("RTSP/1.0");
  EXPECT_EQ(answers[0].uri + ' ' + answers[0].header("CSeq"), "200 71");
  EXPECT_EQ(answers[1].uri + ' ' + answers[1].header("CSeq"), "501 72");
  expect_video();
}

TEST_F(RtspQuirksTest, AFloodOfRequestsIsNotAnsweredOneByOne) {
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  std::string flood;
  for (int i = 0; i < 1000; ++i) flood += "OPTIONS \n\n";
  camera->send(flood);
  expect_video();
  capture.reset();
  ASSERT_TRUE(camera->await("TEARDOWN"));
  EXPECT_LT(camera->requests("RTSP/1.0").size(), 100U);
}

TEST_F(RtspQuirksTest, AWebServerIsNotACamera) {
  connect_answering("OPTIONS", {.raw = "HTTP/1.1 400 Bad Request\r\n\r\n", .hang_up = true});
  expect_failure(offline, "not RTSP");
}

TEST_F(RtspQuirksTest, KeepAlivesAreNeverAnswered) {
  options.keep_alive = Seconds(0.01);
  connect_answering("GET_PARAMETER", {0});
  EXPECT_TRUE(camera->await("GET_PARAMETER", 3));
  expect_video();
}

TEST_F(RtspQuirksTest, GetParameterIsOfferedButOnlyOptionsKeepsTheSession) {
  options.keep_alive = Seconds(0.01);
  connect_answering("GET_PARAMETER", {551});
  ASSERT_TRUE(camera->await("OPTIONS", 3));
  EXPECT_EQ(camera->requests("OPTIONS")[2].header("Session"), "1");
}

TEST_F(RtspQuirksTest, TheSessionTimesOutSoonerThanOurKeepAlives) {
  options.keep_alive = Seconds(3600);
  connect_answering("SETUP", {200, "Session: 1;timeout=1\r\n"});
  EXPECT_TRUE(camera->await("GET_PARAMETER"));
}

TEST_F(RtspQuirksTest, TheCameraNeedsReceiverReports) {
  options.keep_alive = Seconds(0.01);
  connect();
  ASSERT_TRUE(camera->await("$"));
  EXPECT_THAT(camera->requests("$")[0].head, ::testing::StartsWith("$\1\0\x1c\x80\xc9"s));
}

TEST_F(RtspQuirksTest, AGoodbyeAndThenSilenceIsTheEnd) {
  options.stall_timeout = Seconds(3600);
  connect();
  const std::string goodbye = MockCamera::frame_of("\x81\xcb\0\1\0\0\0\7"s, 1);
  expect_video(0, goodbye);
  EXPECT_EQ(recorder.await_states(2).reason, "the camera closed the connection");
}

bool asks_for_keyframe(const MockCamera& camera) {
  return std::ranges::any_of(camera.requests("$"), [](const MockCamera::Request& frame) {
    return frame.head.find("\x81\xce\0\2"s) != std::string::npos &&
           frame.head.find("\x84\xce\0\4"s) != std::string::npos;
  });
}

TEST_F(RtspQuirksTest, AKeyframeIsAskedForWhenTheListenerNeedsOne) {
  options.keyframe_patience = Seconds(3600);
  connect();
  expect_video();
  EXPECT_FALSE(asks_for_keyframe(*camera));
  capture->request_keyframe();
  EXPECT_TRUE(testing::eventually([&] { return asks_for_keyframe(*camera); }));
}

TEST_F(RtspQuirksTest, AfterALossASmartCodecIsReconnectedForItsKeyframe) {
  options.keyframe_patience = Seconds(2);
  connect();
  ASSERT_TRUE(camera->await("PLAY"));
  for (int i = 0; i < 5; ++i) camera->send(units[i], i == 2 ? 0 : -1);
  ASSERT_TRUE(camera->await("PLAY", 2));
  EXPECT_TRUE(asks_for_keyframe(*camera));
  EXPECT_EQ(recorder.record().reason, "waiting for a keyframe");
  camera->send(units[5]);
  EXPECT_EQ(recorder.await_states(3).states, (States{streaming, stalled, streaming}));
}

}  // namespace
}  // namespace ocelli
