#include "pipeline/decode/software_decoder.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pipeline/media/bitstream.h"
#include "pipeline/media/reorder_hint.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/spelt_streams.h"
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

  // With settings of x264 that our own encoder lacks.
  static std::vector<AccessUnit> encode_x264(const std::string& settings, Size size = {160, 120}) {
    const testing::TempDir dir;
    testing::run_pipeline(
        fmt::format("videotestsrc num-buffers=30 horizontal-speed=3 ! "
                    "video/x-raw,format=I420,width={},height={},framerate=25/1 ! "
                    "x264enc threads=1 option-string={} ! matroskamux ! filesink location={}",
                    size.width, size.height, settings, (dir / "a.mkv").string()));
    return testing::read_units(dir / "a.mkv");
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

TEST_F(SoftwareDecoderTest, FieldPicturesAreWovenIntoFrames) {
  const SpeltStream stream = field_stream(20);
  const auto decoded = testing::decode_units(stream.units);
  ASSERT_EQ(decoded.size(), stream.pictures.size());
  for (std::size_t i = 0; i < decoded.size(); ++i) {
    EXPECT_TRUE(same_pixels(decoded[i].image.view(), stream.pictures[i].view())) << i;
    EXPECT_EQ(decoded[i].time, stream.units.at(i).time);
  }
}

TEST_F(SoftwareDecoderTest, BFramesComeInDisplayOrder) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    testing::expect_scene(testing::decode_units(encode(codec, 14, 3)), scene, 14);
  }
}

TEST_F(SoftwareDecoderTest, AStreamWithoutAReorderHintThatDoesNotReorderComesOutAtOnce) {
  // x264 counts pictures in their slices, which is type 0, only where it may use B-frames.
  for (const char* settings : {"bframes=0", "bframes=1:b-adapt=2:b-bias=-100"}) {
    const auto units = encode_x264(settings);
    ASSERT_EQ(units[0].format->allows_b_frames, settings != std::string("bframes=0"));
    ASSERT_TRUE(std::ranges::is_sorted(units, {}, &AccessUnit::time)) << settings;
    const auto decoder = open_software_decoder(*units[0].format, Reordering::as_seen);
    for (AccessUnit unit : units) {
      const auto bytes = without_reorder_hint(unit.bytes);
      unit.bytes = bytes;
      times.clear();
      decoder->decode(unit, note_time);
      EXPECT_EQ(times, std::vector{unit.time}) << settings;
    }
  }
}

TEST_F(SoftwareDecoderTest, AStreamWithoutAReorderHintThatReordersStaysInOrder) {
  const auto units = encode(Codec::h264, 20, 3);
  ASSERT_FALSE(units[0].format->reorder_frames);
  const auto all = testing::decode_units(units);
  testing::expect_scene(all, scene, 20);

  const auto decoder = open_software_decoder(*units[0].format, Reordering::as_seen);
  const auto compare = [&](const DecodedPicture& picture) {
    Image image(picture.layout());
    picture.copy_to(image.view());
    const auto same = std::ranges::find(all, picture.time(), &testing::TimedImage::time);
    EXPECT_TRUE(same != all.end() && same_pixels(image.view(), same->image.view()));
    note_time(picture);
  };
  // It may lose a picture while it learns, but only the first time.
  for (const std::size_t least : {19, 20}) {
    times.clear();
    for (const AccessUnit& unit : units) decoder->decode(unit, compare);
    decoder->flush(compare);
    EXPECT_GE(times.size(), least);
    EXPECT_TRUE(std::ranges::is_sorted(times));
  }
}

TEST_F(SoftwareDecoderTest, PicturesThatAreDecodedInPlaceAreNotOverwrittenBeforeTheyAreGiven) {
  scene = testing::busy_scene({160, 120});
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    auto units = encode(codec, 14, 3);
    ASSERT_TRUE(cropped_only_below(units[0]));
    // Another format brings out the pictures that the decoder holds.
    const auto faster = encode_scene(scene, 2, {.profile = {scene.options().size, 50, codec}});
    units.insert(units.end(), faster.begin(), faster.end());
    auto pictures = testing::decode_units(units);
    ASSERT_EQ(pictures.size(), 16U);
    pictures.resize(14);
    testing::expect_scene(pictures, scene, 14);
  }
}

TEST_F(SoftwareDecoderTest, CropsWhereverTheStreamSays) {
  const Image whole = testing::decode_units(encode_x264("bframes=0", {160, 128})).back().image;
  for (const Box shown : {Box{0, 0, 160, 120}, {0, 8, 160, 120}, {0, 0, 160, 64}, {0, 0, 150, 128}}) {
    const auto settings = fmt::format("\"bframes=0:crop-rect=0,{},{},{}\"", shown.y, 160 - shown.width,
                                      128 - shown.y - shown.height);
    const Image cropped = testing::decode_units(encode_x264(settings, {160, 128})).back().image;
    ASSERT_EQ(cropped.layout().size, (Size{shown.width, shown.height}));
    for (int y = 0; y < shown.height; ++y) {
      for (int x = 0; x < shown.width; ++x)
        ASSERT_NEAR(cropped.view().luma(y)[x], whole.view().luma(y + shown.y)[x], 16) << settings;
    }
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
