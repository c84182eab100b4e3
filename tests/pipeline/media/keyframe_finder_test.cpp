#include "pipeline/media/nal/keyframe_finder.h"

#include <gmock/gmock.h>

#include "pipeline/media/codec_traits.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/pipeline/media/write_mp4.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/odd_streams.h"

namespace ocelli {
namespace {

using enum nal::Kind;

const SyntheticScene& scene() {
  static const SyntheticScene scene = testing::busy_scene({256, 64});
  return scene;
}

// Decodes what a decoder that starts at the first unit should be given, and compares the pictures that are
// said to be whole with those of the whole stream.
void expect_right_pictures(const std::vector<AccessUnit>& stream, std::vector<AccessUnit> joined,
                           double tolerance = 0) {
  ASSERT_FALSE(joined.empty());
  const auto leading_end =
      std::find_if_not(joined.begin() + 1, joined.end(), std::mem_fn(&AccessUnit::leading));
  joined.erase(joined.begin() + 1, leading_end);
  const auto expected = testing::decode_units(stream);
  const auto pictures = testing::decode_units(joined);
  const MediaTime whole_from = joined.at(joined[0].recovery_frames).time;
  std::size_t compared = 0;
  for (const testing::TimedImage& picture : pictures) {
    if (picture.time < whole_from) continue;
    const auto same = std::ranges::find(expected, picture.time, &testing::TimedImage::time);
    EXPECT_LE(testing::distance(picture.image.view(), same->image.view()), tolerance) << compared;
    ++compared;
  }
  EXPECT_EQ(compared, joined.size() - joined[0].recovery_frames);
}

// As the MP4 file's table of sizes counts them.
std::int64_t samples_in(const std::filesystem::path& path) {
  const std::string file = testing::content_of(path);
  std::int64_t count = 0;
  for (const char byte : file.substr(file.rfind("stsz") + 12, 4))
    count = count << 8 | static_cast<std::uint8_t>(byte);
  return count;
}

TEST(KeyframeFinderTest, AnOpenGopStartsAtItsNextIntraPictureAndItsLeadingPicturesAreKnown) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const auto stream = encode_odd_stream(scene(), 30, codec, Oddity::open_gop);
    for (const std::vector<nal::Kind>& withheld :
         {std::vector<nal::Kind>{}, {vps, sps, pps}, {vps, sps, pps, sei}}) {
      SCOPED_TRACE(std::string(to_string(codec)) + " withheld " + std::to_string(withheld.size()));
      const auto joined = joined_at(stream, 3, withheld);
      ASSERT_FALSE(joined.empty());
      EXPECT_EQ(joined[0].time, stream[0].time + scene().time(odd_keyframe_interval));
      EXPECT_EQ(joined[0].recovery_frames, 0);
      for (int i = 0; i < 6; ++i) EXPECT_EQ(joined.at(i).leading, i == 1 || i == 2) << i;
      expect_right_pictures(stream, joined);
    }
  }
}

TEST(KeyframeFinderTest, LeavingOutDisposablePicturesChangesNoOther) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const auto stream = encode_odd_stream(scene(), 20, codec, Oddity::open_gop);
    for (const AccessUnit& unit : stream)
      EXPECT_EQ(unit.b_frame, (unit.time - stream[0].time) / scene().time(1) % 3 != 0 &&
                                  unit.time - stream[0].time < scene().time(19));
    auto needed = stream;
    EXPECT_GE(std::erase_if(needed, std::mem_fn(&AccessUnit::disposable)), 6U);
    expect_right_pictures(stream, needed);
  }
}

TEST(KeyframeFinderTest, IntraRefreshStartsAtARecoveryPointAndIsWholeWhenItSays) {
  const auto stream = encode_odd_stream(scene(), 40, Codec::h264, Oddity::intra_refresh);
  for (const std::vector<nal::Kind>& withheld : {std::vector<nal::Kind>{}, {sps, pps}}) {
    const auto joined = joined_at(stream, 3, withheld);
    ASSERT_FALSE(joined.empty());
    EXPECT_THAT(joined[0].recovery_frames,
                ::testing::AllOf(::testing::Gt(1), ::testing::Le(odd_keyframe_interval + 2)));
    expect_right_pictures(stream, joined, 0.05);
  }
}

TEST(KeyframeFinderTest, IntraRefreshWithoutRecoveryPointsStartsOnceItIsSeenToWork) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const auto stream = encode_odd_stream(scene(), 140, codec, Oddity::intra_refresh);
    for (const std::vector<nal::Kind>& withheld : {std::vector{sei}, {vps, sps, pps, sei}}) {
      SCOPED_TRACE(std::string(to_string(codec)) + " withheld " + std::to_string(withheld.size()));
      expect_right_pictures(stream, joined_at(stream, 3, withheld), 0.5);
    }
  }
}

TEST(KeyframeFinderTest, ALongGopThatRepeatsItsParameterSetsIsNotTakenForIntraRefresh) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    EncoderOptions options = encoding_of(scene(), codec);
    options.keyframe_interval = 150;
    auto stream = encode_scene(scene(), 151, options);
    const nal::Syntax& syntax = *traits_of(codec)->nal_syntax;
    for (std::size_t i = 10; i < 150; i += 10) {
      const auto bytes = std::make_shared<std::vector<std::uint8_t>>();
      for (nal::Bytes rest = stream[0].bytes, unit; !(unit = nal::take_unit(rest)).empty();) {
        if (syntax.kind(unit) != slice) nal::append_unit(*bytes, unit);
      }
      bytes->insert(bytes->end(), stream[i].bytes.begin(), stream[i].bytes.end());
      stream[i].bytes = *bytes;
      stream[i].owner = bytes;
    }
    const auto joined = joined_at(stream, 3);
    ASSERT_EQ(joined.size(), 1U) << to_string(codec);
    EXPECT_EQ(joined[0].time, stream.back().time);
  }
}

TEST(KeyframeFinderTest, AClipStartsAtEveryKindOfKeyframe) {
  const testing::TempDir dir;
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    for (const Oddity oddity : {Oddity::open_gop, Oddity::intra_refresh}) {
      const auto joined = joined_at(
          encode_odd_stream(scene(), oddity == Oddity::open_gop ? 40 : 80, codec, oddity), 3, {sei});
      ASSERT_FALSE(joined.empty());
      testing::write_mp4(joined, dir / "clip.mp4");
      const auto kept = static_cast<std::int64_t>(joined.size()) - (oddity == Oddity::open_gop ? 2 : 0);
      EXPECT_EQ(samples_in(dir / "clip.mp4"), kept) << to_string(codec);
    }
  }
}

// The keyframes among pictures 0 to 399, of which the function gives the signs.
template <typename SignsOf>
std::vector<int> keyframes_of(SignsOf signs_of) {
  nal::KeyframeFinder finder;
  std::vector<int> keyframes;
  for (int i = 0; i < 400; ++i) {
    AccessUnit unit;
    finder.judge(signs_of(i), unit);
    if (unit.keyframe) keyframes.push_back(i);
  }
  return keyframes;
}

using Signs = nal::KeyframeFinder::Signs;

TEST(KeyframeFinderTest, AStreamThatBeganWithAKeyframeIsSuspectedOfRefreshOnlyWithASignAndNoOtherKeyframe) {
  const auto suspected = [](int keyframe_interval, bool repeats) {
    nal::KeyframeFinder finder;
    bool ever = false;
    for (int i = 0; i < 400; ++i) {
      AccessUnit unit;
      finder.judge({.random_access = i % keyframe_interval == 0, .after_sps = repeats && i % 10 == 0}, unit);
      EXPECT_EQ(unit.keyframe, i % keyframe_interval == 0);
      ever = ever || finder.suspects_refresh();
    }
    return ever;
  };
  EXPECT_FALSE(suspected(200, true));
  EXPECT_FALSE(suspected(1000, false));
  EXPECT_TRUE(suspected(1000, true));
}

TEST(KeyframeFinderTest, WhatIsSaidOfEveryPredictedPictureMeansNothing) {
  EXPECT_THAT(keyframes_of([](int) { return Signs{.after_sps = true, .recovery_count = 0}; }),
              ::testing::IsEmpty());
}

TEST(KeyframeFinderTest, AnUnmarkedIntraPictureThatMayBeReachedPastServesOnlyWhereNoneIsMarked) {
  const auto signs = [](int i) {
    return Signs{.random_access = i == 0, .intra = i % 150 == 0, .reference_frames = 3};
  };
  EXPECT_THAT(keyframes_of(signs), ::testing::ElementsAre(0, 300));
}

}  // namespace
}  // namespace ocelli
