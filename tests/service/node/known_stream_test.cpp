#include "service/node/known_stream.h"

#include <gtest/gtest.h>

namespace ocelli::testing {
namespace {

StreamInfo stream(double fps, Size size = {640, 360}) {
  return {.size = size, .fps = fps, .codec = Codec::h264};
}

TEST(KnownStream, IsAdmittedAnewOnlyWhenItIsNotWhatWasExpected) {
  EXPECT_TRUE(KnownStream().connect(stream(10)));
  EXPECT_FALSE(KnownStream::of("640x360@10", "").connect(stream(10)));
  EXPECT_FALSE(KnownStream::of("640x360@10", "").connect(stream(90'000)));
  EXPECT_TRUE(KnownStream::of("640x360@10", "").connect(stream(25)));
  // What was measured outweighs what the camera says of itself.
  auto known = KnownStream::of("160x120@1", "640x360@10:h264");
  EXPECT_FALSE(known.connect(stream(25)));
  EXPECT_TRUE(known.connect(stream(0, {1280, 720})));
  EXPECT_EQ(known.learned(), "1280x720@10:h264");
}

TEST(KnownStream, ReadsBackWhatItLearned) {
  KnownStream known;
  known.connect({.size = {640, 360}, .fps = 12.5, .codec = Codec::other});
  EXPECT_EQ(KnownStream::of("", known.learned()).profile, known.profile);
  EXPECT_FALSE(KnownStream::of("", "unreadable").profile);
}

TEST(KnownStream, IsAdmittedAnewWhenItsSamplesAreNotThoseDeclared) {
  auto known = KnownStream::of("640x360@10:h264:1M", "");
  EXPECT_TRUE(known.connect({.size = {640, 360}, .fps = 10, .reference_frames = 2, .bit_depth = 10}));
  EXPECT_EQ(known.learned(), "640x360@10:h264:1M:ref2:10bit");
}

// Streams for a while, and is measured once a second.
struct SendingCamera {
  explicit SendingCamera(const std::string& declared = "", const std::string& learned = "",
                         double says_fps = 25)
      : known(KnownStream::of(declared, learned)) {
    known.connect(stream(says_fps));
  }

  std::string send(int seconds, int fps, int kilobits, Seconds step = Seconds(1)) {
    for (int i = 0; i < seconds / step.count(); ++i) {
      status.frames.received += static_cast<std::uint64_t>(fps * step.count());
      status.frames.received_bytes += static_cast<std::uint64_t>(kilobits * 125 * step.count());
      known.measure(status, now += std::chrono::round<Instant::duration>(step));
    }
    return to_string(known.profile.value());
  }

  KnownStream known;
  CameraStatus status{
      .state = CameraState::streaming, .stream = stream(25), .real_time = {.verdict = Verdict::real_time}};
  Instant now;
};

TEST(KnownStream, ADearStreamIsBookedWithinSeconds) {
  SendingCamera camera("640x360@25:h264");
  EXPECT_EQ(camera.send(6, 25, 2000), "640x360@25:h264:2M");
  camera.status.stream.value().b_frames = true;
  EXPECT_EQ(camera.send(1, 25, 2000), "640x360@25:h264:2M:bframes");
}

TEST(KnownStream, LearnsAMainStreamFromItsStatusAndKeepsItWhileThatIsLost) {
  auto known = KnownStream::of("1920x1080@25:h264:8M", "");
  CameraStatus camera{.real_time = {.verdict = Verdict::real_time}};
  MainStreamStatus& main =
      camera.main.emplace(MainStreamStatus{.wanted = true, .stream = stream(20, {2560, 1440})});
  Instant now;
  const auto send = [&](int seconds) {
    bool changed = false;
    for (int i = 0; i < seconds; ++i) {
      main.received_frames += 20;
      main.received_bytes += 750'000;
      changed |= known.measure_main(camera, now += std::chrono::seconds(1));
    }
    return changed;
  };
  EXPECT_FALSE(send(1)) << "while it connects, its status is of an earlier connection";
  main.state = CameraState::streaming;
  EXPECT_TRUE(send(1));
  EXPECT_EQ(known.learned(), "2560x1440@20:h264");
  EXPECT_TRUE(send(30));
  EXPECT_FALSE(send(30));
  main.state = CameraState::offline;
  EXPECT_FALSE(send(30));
  EXPECT_EQ(known.learned(), "2560x1440@20:h264:6M");
}

TEST(KnownStream, KeepsTheShareOfABusySceneInAQuietOneAndAcrossARestart) {
  SendingCamera camera;
  EXPECT_EQ(camera.send(30, 25, 500), "640x360@25:h264:500k");
  EXPECT_EQ(camera.send(20, 25, 900), "640x360@25:h264:900k");
  EXPECT_EQ(camera.send(600, 5, 50), "640x360@25:h264:900k");
  EXPECT_EQ(SendingCamera("", camera.known.learned()).send(60, 5, 50), "640x360@25:h264:900k");
  EXPECT_EQ(camera.send(15 * 86'400, 5, 50, std::chrono::hours(1)), "640x360@5:h264:50k");
}

TEST(KnownStream, ABurstDoesNotRaiseItsShareForGood) {
  SendingCamera camera;
  EXPECT_EQ(camera.send(8, 50, 1000), "640x360@50:h264");
  EXPECT_EQ(camera.known.learned(), "640x360@25:h264");
  EXPECT_EQ(camera.send(30, 25, 500), "640x360@25:h264:500k");
  camera.send(3, 0, 0);
  camera.send(1, 100, 2000);
  EXPECT_EQ(camera.send(30, 25, 500), "640x360@25:h264:500k");

  SendingCamera parked;
  parked.send(8, 50, 1000);
  parked.status.state = CameraState::parked;
  EXPECT_EQ(parked.send(700, 0, 0), "640x360@25:h264");
}

TEST(KnownStream, ARateThatTheStreamOnlyClaimsFallsUnlessTheOperatorDeclaredItOrTheHostIsBehind) {
  EXPECT_EQ(SendingCamera("", "", 60).send(30, 12, 300), "640x360@12:h264:300k");
  EXPECT_EQ(SendingCamera("640x360@25:h264:1M").send(30, 12, 300), "640x360@25:h264:1M");
  SendingCamera behind;
  behind.status.real_time.verdict = Verdict::behind;
  EXPECT_EQ(behind.send(30, 12, 300), "640x360@25:h264");
}

}  // namespace
}  // namespace ocelli::testing
