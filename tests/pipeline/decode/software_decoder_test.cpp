#include "pipeline/decode/software_decoder.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct SoftwareDecoderTest : ::testing::Test {
  std::vector<AccessUnit> encode(Codec codec, int frames, int b_frames = 0) const {
    EncoderOptions options = encoding_of(scene, codec);
    options.b_frames = b_frames;
    return encode_scene(scene, frames, options);
  }

  SyntheticScene scene = testing::busy_scene({150, 94});
  std::vector<MediaTime> times;
  Decoder::PictureHandler note_time = [this](const DecodedPicture& picture) {
    times.push_back(picture.time());
  };
};

TEST_F(SoftwareDecoderTest, HoldsNoPictureBackAndKeepsTimesThatJump) {
  for (const Codec codec : {Codec::h264, Codec::h265, Codec::mjpeg}) {
    auto units = encode(codec, 6);
    units[3].time = -std::chrono::hours(2);
    const auto decoder = open_software_decoder(*units[0].format);
    for (const AccessUnit& unit : units) {
      times.clear();
      decoder->decode(unit, note_time);
      EXPECT_EQ(times, std::vector{unit.time}) << to_string(codec);
    }
  }
}

TEST_F(SoftwareDecoderTest, BFramesComeInDisplayOrder) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    testing::expect_scene(testing::decode_units(encode(codec, 14, 3)), scene, 14);
  }
}

TEST_F(SoftwareDecoderTest, CarriesOnAfterAFlush) {
  const auto units = encode(Codec::h264, 7, 2);
  const auto decoder = open_software_decoder(*units[0].format);
  for (const std::size_t total : {7, 14}) {
    for (const AccessUnit& unit : units) decoder->decode(unit, note_time);
    decoder->flush(note_time);
    ASSERT_EQ(times.size(), total);
    EXPECT_EQ(times.back(), scene.time(6));
  }
}

TEST_F(SoftwareDecoderTest, FollowsAChangeOfSize) {
  auto units = encode(Codec::h264, 5, 2);
  for (const AccessUnit& unit : encode_scene(scene, 2, {.profile = {{64, 48}}})) units.push_back(unit);
  const auto pictures = testing::decode_units(units);
  ASSERT_EQ(pictures.size(), 7U);
  EXPECT_EQ(pictures[4].image.layout().size, scene.options().size);
  EXPECT_EQ(pictures[5].image.layout().size, (Size{64, 48}));
}

TEST_F(SoftwareDecoderTest, DecodesAJpegOfOddSize) {
  scene = testing::busy_scene({161, 91});
  testing::expect_scene(testing::decode_units(encode(Codec::mjpeg, 2)), scene, 2);
}

TEST_F(SoftwareDecoderTest, EveryPixelFormatKeepsItsLuma) {
  const testing::TempDir dir;
  for (const auto& [format, coding] : {std::pair{"Y42B", "jpegenc"},
                                       {"Y444", "x264enc"},
                                       {"I420_10LE", "x265enc ! h265parse"},
                                       {"YUY2", "identity"}}) {
    // A dark gray, at which a conversion of range would show.
    testing::run_pipeline(
        fmt::format("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff101010 ! "
                    "video/x-raw,format={},width=90,height=66,colorimetry=bt601 ! {} ! matroskamux ! "
                    "filesink location={}",
                    format, coding, (dir / "a.mkv").string()));
    const Image image = testing::decode_units(testing::read_units(dir / "a.mkv")).at(0).image;
    EXPECT_NEAR(image.view().luma(65)[70], 30, 1) << format;
    EXPECT_NEAR(image.view().chroma(32)[71], 128, 1) << format;
  }
}

TEST_F(SoftwareDecoderTest, RecoversFromADamagedUnitAtTheNextKeyframe) {
  const std::vector<std::uint8_t> rubbish(300, 0x5A);
  for (const Codec codec : {Codec::h264, Codec::h265, Codec::mjpeg}) {
    const auto units = encode(codec, 2);
    const auto decoder = open_software_decoder(*units[0].format);
    AccessUnit damaged = units[0];
    damaged.bytes = rubbish;
    for (int round = 0; round < 2; ++round) {
      times.clear();
      EXPECT_THAT([&] { decoder->decode(damaged, note_time); },
                  ::testing::Throws<Error>(::testing::Property(&Error::code, ErrorCode::damaged)))
          << to_string(codec);
      for (const AccessUnit& unit : units) decoder->decode(unit, note_time);
      EXPECT_EQ(times, (std::vector{scene.time(0), scene.time(1)})) << to_string(codec);
    }
  }
}

TEST_F(SoftwareDecoderTest, WhatTheHandlerThrowsPassesThrough) {
  const auto units = encode(Codec::h264, 2);
  const auto decoder = open_software_decoder(*units[0].format);
  EXPECT_THROW(decoder->decode(units[0], [](const DecodedPicture&) { throw std::range_error(""); }),
               std::range_error);
  decoder->decode(units[1], note_time);
  EXPECT_EQ(times, std::vector{scene.time(1)});
}

TEST_F(SoftwareDecoderTest, NamesWhatItCannotDecode) {
  EXPECT_THAT([] { open_software_decoder({.description = "video/x-unheard-of"}); },
              ThrowsMessage<Error>(HasSubstr("video/x-unheard-of")));
  EXPECT_THAT([] { open_software_decoder({Codec::mjpeg, {9000, 16}, 0, "image/jpeg"}); },
              ThrowsMessage<Error>(HasSubstr("8192")));
}

}  // namespace
}  // namespace ocelli
