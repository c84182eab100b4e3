#include "pipeline/media/encoder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "pipeline/media/bitstream.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/nal/syntax.h"
#include "tests/pipeline/media/sample_video.h"

namespace ocelli {
namespace {

const SyntheticScene& scene() {
  static const SyntheticScene scene = testing::busy_scene();
  return scene;
}

TEST(Encoder, KeyframesComeAtTheIntervalWithTheirParameterSets) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    EncoderOptions options = encoding_of(scene(), codec);
    options.keyframe_interval = 5;
    const auto units = encode_scene(scene(), 12, options);
    ASSERT_EQ(units.size(), 12U);
    for (int i = 0; i < 12; ++i) {
      EXPECT_EQ(units[i].time, scene().time(i));
      EXPECT_EQ(units[i].keyframe, i % 5 == 0);
      nal::Bytes bytes = units[i].bytes;
      const nal::Kind first = traits_of(codec)->nal_syntax->kind(nal::take_unit(bytes));
      EXPECT_EQ(first == nal::Kind::vps || first == nal::Kind::sps, i % 5 == 0);
      EXPECT_EQ(units[i].format->codec, codec);
      EXPECT_EQ(units[i].format->size, scene().options().size);
    }
  }
}

TEST(Encoder, BFramesLeaveDisplayOrder) {
  EncoderOptions options = encoding_of(scene());
  options.b_frames = 2;
  EXPECT_FALSE(std::ranges::is_sorted(encode_scene(scene(), 8, options), {}, &AccessUnit::time));
}

TEST(Encoder, GivesTheSameBytesEveryTime) {
  EXPECT_TRUE(std::ranges::equal(encode_scene(scene(), 8, encoding_of(scene())),
                                 encode_scene(scene(), 8, encoding_of(scene())),
                                 [](auto& a, auto& b) { return std::ranges::equal(a.bytes, b.bytes); }));
}

TEST(Encoder, ScalesToTheProfile) {
  const auto pictures = testing::decode_units(encode_scene(scene(), 2, {.profile = {{96, 64}}}));
  EXPECT_EQ(pictures.at(1).image.layout().size, (Size{96, 64}));
}

}  // namespace
}  // namespace ocelli
