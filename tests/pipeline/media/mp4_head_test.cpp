#include "pipeline/media/mp4_head.h"

#include <gtest/gtest.h>

#include "pipeline/media/encoder.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/pipeline/media/write_mp4.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

constexpr int frames = 30;

std::vector<AccessUnit> encoded(const SyntheticScene& scene, Codec codec, int b_frames = 0) {
  const StreamInfo profile{
      .size = scene.frame(0).layout().size, .codec = codec, .bits_per_second = 1'000'000};
  return encode_frames({.profile = profile, .keyframe_interval = 10, .b_frames = b_frames}, frames,
                       [&](int i) { return TimedFrame{scene.frame(i), i * 40ms}; });
}

TEST(Mp4Head, AnotherDemuxerReadsEveryCodecWithItsTimes) {
  const SyntheticScene scene = busy_scene();
  const TempDir dir;
  for (const auto& [codec, b_frames] :
       {std::pair(Codec::h264, 0), {Codec::h264, 2}, {Codec::h265, 0}, {Codec::h265, 2}, {Codec::mjpeg, 0}}) {
    SCOPED_TRACE(std::string(to_string(codec)) + std::to_string(b_frames));
    write_mp4(encoded(scene, codec, b_frames), dir / "clip.mp4");
    expect_scene(decode_units(read_units(dir / "clip.mp4")), scene, frames);
  }
}

TEST(Mp4Head, StreamsOfOtherSizesPlayOnFromEachOther) {
  const TempDir dir;
  const auto small = encoded(busy_scene(), Codec::h264);
  write_mp4({small, encoded(busy_scene({320, 240}), Codec::h264, 2), small}, dir / "clip.mp4");
  auto units = read_units(dir / "clip.mp4");
  ASSERT_EQ(std::ssize(units), 3 * frames);
  EXPECT_EQ(units[frames].format->size, (Size{320, 240}));
  EXPECT_EQ(units.back().format->size, (Size{160, 120}));
  std::ranges::sort(units, {}, &AccessUnit::time);
  for (std::size_t i = 1; i < units.size(); ++i) {
    EXPECT_GE(units[i].time - units[i - 1].time, 39ms) << i;
    EXPECT_LE(units[i].time - units[i - 1].time, 121ms) << i;
  }
}

TEST(Mp4Samples, ComeBackAsTheyWereAndAreRefusedIfCut) {
  const auto units = encoded(busy_scene(), Codec::h265);
  const SampleEntry entry = sample_entry(units.front());
  std::vector<AccessUnit> back;
  std::string sample;
  for (const AccessUnit& unit : units) {
    sample.clear();
    append_sample(sample, unit);
    back.push_back(unit_of_sample(sample, entry, back.empty() ? nullptr : back.front().format));
    back.back().time = unit.time;
    back.back().keyframe = unit.keyframe;
  }
  expect_scene(decode_units(back), busy_scene(), frames);
  EXPECT_THROW(unit_of_sample(sample.substr(0, sample.size() - 1), entry, nullptr), Error);
}

// Presentation times in milliseconds of pictures that are taken 40 ms apart, of which the first is a
// keyframe.
std::vector<std::int64_t> shown_at(const std::vector<std::int64_t>& times_ms) {
  std::vector<StreamTimes> pictures;
  pictures.reserve(times_ms.size());
  for (const auto time : times_ms)
    pictures.push_back({time * 1ms, std::ssize(pictures) * 40ms, pictures.empty()});
  std::vector<std::int64_t> shown;
  MediaTime decoded = -1us;
  for (const SampleTimes& sample : sample_times(pictures)) {
    EXPECT_GT(sample.decoding, decoded);
    EXPECT_GE(sample.presentation, sample.decoding);
    decoded = sample.decoding;
    shown.push_back(sample.presentation / 1ms);
  }
  return shown;
}

TEST(SampleTimes, KeepTheOrderOfBFramesAndCloseJumpsOfTheClock) {
  using Times = std::vector<std::int64_t>;
  EXPECT_EQ(shown_at({1000, 1120, 1040, 1080}), (Times{40, 160, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1040, 3'600'000, 3'600'040}), (Times{0, 40, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1040, 0, 40}), (Times{0, 40, 80, 120}));
  EXPECT_EQ(shown_at({1000, 1000, 1000}), (Times{0, 1, 2}));
}

}  // namespace
}  // namespace ocelli::testing
