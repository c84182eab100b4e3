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

TEST(KnownStream, KeepsItsShareWhileOfflineOrBehind) {
  auto known = KnownStream::of("", "640x360@25:h264");
  const auto measure = [&](double fps, CameraState state, Verdict verdict) {
    known.measure({.state = state, .stream = stream(fps), .real_time = {.verdict = verdict}});
    return known.profile.value().fps;
  };
  EXPECT_EQ(measure(1, CameraState::offline, Verdict::real_time), 25);
  EXPECT_EQ(measure(12, CameraState::streaming, Verdict::behind), 25);
  EXPECT_EQ(measure(24.5, CameraState::streaming, Verdict::real_time), 25);
  EXPECT_EQ(measure(12, CameraState::streaming, Verdict::real_time), 12);
  EXPECT_EQ(measure(30, CameraState::streaming, Verdict::behind), 30);
}

}  // namespace
}  // namespace ocelli::testing
