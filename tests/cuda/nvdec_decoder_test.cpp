#include <gmock/gmock.h>

#include <opencv2/core.hpp>
#include <random>

#include "pipeline/calibration/samples.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/media/frame_mats.h"
#include "tests/cuda/decoded.h"
#include "tests/cuda/gpu_test.h"
#include "tests/support/eventually.h"
#include "tests/synthetic/odd_streams.h"
#include "tests/synthetic/spelt_streams.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using ::testing::HasSubstr;

struct Nvdec : GpuTest {
  static Decoded decode(RoutedDecoder& decoder, const std::vector<AccessUnit>& units) {
    Decoded decoded;
    const RoutedDecoder::PictureHandler take = std::bind_front(&Decoded::take, &decoded);
    for (const AccessUnit& unit : units) decoder.decode(unit, take);
    const std::size_t before = decoded.pictures.size();
    decoder.flush(take);
    decoded.held_back = decoded.pictures.size() - before;
    return decoded;
  }

  Decoded expect_as_in_software(RoutedDecoder& hardware, const std::vector<AccessUnit>& units) {
    RoutedDecoder software(*device, DecoderChoice::software);
    const Decoded wanted = decode(software, units);
    Decoded got = decode(hardware, units);
    EXPECT_EQ(got.times, wanted.times);
    EXPECT_EQ(got.pictures.size(), units.size());
    EXPECT_EQ(got.differences_from(wanted), 0U);
    return got;
  }

  Decoded expect_as_in_software(const std::vector<AccessUnit>& units) {
    RoutedDecoder hardware(*device, DecoderChoice::hardware);
    return expect_as_in_software(hardware, units);
  }
};

TEST_F(Nvdec, H264EqualsSoftwareAndHoldsNothingBack) {
  EXPECT_EQ(expect_as_in_software(calibration_sample(Codec::h264, large_sample)).held_back, 0U);
  EXPECT_EQ(expect_as_in_software(scene_clip({630, 474}, Codec::h264)).held_back, 0U);
}

TEST_F(Nvdec, H265EqualsSoftwareAndHoldsNothingBack) {
  EXPECT_EQ(expect_as_in_software(calibration_sample(Codec::h265, large_sample)).held_back, 0U);
  EXPECT_EQ(expect_as_in_software(calibration_sample(Codec::h265, small_sample)).held_back, 0U);
}

TEST_F(Nvdec, StartingDoesNotWaitForTheEngineAndSaysSo) {
  const auto units = calibration_sample(Codec::h264, large_sample);
  const auto decoder = device->decoders().open(*units.front().format);
  std::size_t pictures = 0;
  int busy = 0;
  const auto count = [&](const DecodedPicture&) { ++pictures; };
  for (std::size_t i = 0; i < units.size(); ++i) {
    decoder->start(units[i], count);
    busy += decoder->busy() ? 1 : 0;
    EXPECT_EQ(pictures, i);
    EXPECT_TRUE(eventually([&] { return !decoder->busy(); }));
    decoder->finish(count);
  }
  EXPECT_EQ(pictures, units.size());
  EXPECT_GT(busy, 0);
}

TEST_F(Nvdec, FieldPicturesEqualSoftwareAndHoldNothingBack) {
  EXPECT_EQ(expect_as_in_software(field_stream(20).units).held_back, 0U);
}

TEST_F(Nvdec, BFramesComeInDisplayOrder) {
  EXPECT_TRUE(std::ranges::is_sorted(expect_as_in_software(scene_clip({320, 240}, Codec::h264, 2)).times));
}

TEST_F(Nvdec, ReorderingIsRightWithAndWithoutAHint) {
  for (const Codec codec : {Codec::h264, Codec::h265})
    expect_as_in_software(calibration_sample(codec, small_sample, SampleVariant::reordered));
  for (const char* encoder :
       {"x264enc bframes=5 b-pyramid=true ref=4 key-int-max=9 option-string=open-gop=1:direct=temporal",
        "x264enc bframes=2 ref=2 interlaced=true", "x264enc bframes=0 ref=16 option-string=slices=4",
        "x265enc option-string=bframes=4:ref=3:keyint=9:open-gop=1"}) {
    SCOPED_TRACE(encoder);
    expect_as_in_software(pattern_clip({320, 240}, encoder));
  }
}

// Without its B-frames, such a stream is like a camera's: it could reorder, for all that it says, and does
// not.
TEST_F(Nvdec, WithoutAHintOnlyAStreamThatReordersIsHeldBack) {
  auto units = scene_clip({320, 240}, Codec::h264, 1);
  ASSERT_FALSE(units.front().format->reorder_frames);
  EXPECT_LE(expect_as_in_software(units).held_back, 1U);
  ASSERT_GT(std::erase_if(units, [](const AccessUnit& unit) { return unit.b_frame; }), 0U);
  EXPECT_EQ(expect_as_in_software(units).held_back, 0U);
}

TEST_F(Nvdec, AStreamThatUsesMoreReferencesThanItDeclaresPlaysFromItsNextKeyframe) {
  auto units = pattern_clip({320, 240}, "x264enc bframes=0 ref=6");
  const auto format = std::make_shared<StreamFormat>(*units.front().format);
  format->reference_frames = 1;
  for (AccessUnit& unit : units) unit.format = format;
  RoutedDecoder hardware(*device, DecoderChoice::hardware);
  EXPECT_THROW(decode(hardware, units), Error);
  expect_as_in_software(hardware, units);
}

TEST_F(Nvdec, AStreamJoinedWithoutAnIdrPictureEqualsSoftwareOnceItIsWhole) {
  const SyntheticScene scene({.size = {320, 240}, .empty_for = {}});
  for (const auto& [codec, oddity] :
       {std::pair(Codec::h264, Oddity::open_gop), std::pair(Codec::h265, Oddity::open_gop),
        std::pair(Codec::h264, Oddity::intra_refresh), std::pair(Codec::h265, Oddity::intra_refresh),
        std::pair(Codec::h264, Oddity::slices), std::pair(Codec::h265, Oddity::slices)}) {
    SCOPED_TRACE(::testing::Message() << to_string(codec) << ' ' << static_cast<int>(oddity));
    auto units = joined_at(encode_odd_stream(scene, 160, codec, oddity), 3);
    ASSERT_FALSE(units.empty());
    units.erase(units.begin() + 1,
                std::find_if_not(units.begin() + 1, units.end(), std::mem_fn(&AccessUnit::leading)));
    const auto whole = [&](DecoderChoice choice) {
      RoutedDecoder decoder(*device, choice);
      Decoded decoded = decode(decoder, units);
      const auto first = std::ranges::find(decoded.times, units.at(units[0].recovery_frames).time);
      decoded.pictures.erase(decoded.pictures.begin(),
                             decoded.pictures.end() - (decoded.times.end() - first));
      return decoded;
    };
    const Decoded got = whole(DecoderChoice::hardware);
    EXPECT_EQ(std::ssize(got.pictures), std::ssize(units) - units[0].recovery_frames);
    const Decoded wanted = whole(DecoderChoice::software);
    if (codec == Codec::h264 || oddity != Oddity::intra_refresh) {
      EXPECT_EQ(got.differences_from(wanted), 0U);
    }
    // x265 marks no recovery point, and a trace stays of whatever each decoder had for the missing pictures.
    const cv::Mat first = luma_mat(got.pictures.at(0).view());
    EXPECT_LE(cv::norm(first, luma_mat(wanted.pictures.at(0).view()), cv::NORM_L1) / first.size().area(),
              0.5);
  }
}

// AVI has no presentation times: its units are stamped in decoding order.
TEST_F(Nvdec, TimesInDecodingOrderComeOutRising) {
  auto units = scene_clip({320, 240}, Codec::h264, 2);
  for (int i = 0; AccessUnit & unit : units) unit.time = std::chrono::milliseconds(40 * i++);
  EXPECT_TRUE(std::ranges::is_sorted(expect_as_in_software(units).times));
}

TEST_F(Nvdec, MjpegIsLeftToSoftware) {
  RoutedDecoder automatic(*device, DecoderChoice::automatic);
  expect_as_in_software(automatic, scene_clip({641, 361}, Codec::mjpeg));
  EXPECT_THAT(automatic.fallback_reason(), HasSubstr("MJPEG"));
}

TEST_F(Nvdec, GoesOnAfterAFlushAndAChangeOfSize) {
  RoutedDecoder hardware(*device, DecoderChoice::hardware);
  const auto small = scene_clip({320, 240}, Codec::h264);
  expect_as_in_software(hardware, small);
  expect_as_in_software(hardware, small);
  expect_as_in_software(hardware, scene_clip({240, 426}, Codec::h264));
}

TEST_F(Nvdec, WhatItCannotDecodeFallsBackWithTheReason) {
  RoutedDecoder automatic(*device, DecoderChoice::automatic);
  expect_as_in_software(automatic, scene_clip({32, 32}, Codec::h264));
  EXPECT_EQ(automatic.route(), DecodeRoute::software);
  EXPECT_THAT(automatic.fallback_reason(), HasSubstr("not at 32x32"));
}

TEST_F(Nvdec, TheCapsAreTheHardwaresAndOpeningObeysThem) {
  const DecoderCaps& caps = device->info().decoder_caps;
  EXPECT_GT(device->info().decode_engines, 0);
  EXPECT_FALSE(caps.takes({.codec = Codec::mjpeg}));
  EXPECT_FALSE(caps.takes({.codec = Codec::other}));
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    EXPECT_TRUE(caps.takes({.codec = codec}));
    const int widest = caps[codec].largest.width;
    EXPECT_NE(device->decoders().open({codec, {widest, 256}}), nullptr);
    const auto open_wider = [&] { device->decoders().open({codec, {widest + 16, 256}}); };
    EXPECT_THAT(open_wider, ::testing::ThrowsMessage<Error>(HasSubstr("NVDEC takes this codec from")));
  }
}

TEST_F(Nvdec, H264AtAndPastTheWidestTakesTheRouteThatIsPriced) {
  const DecoderCaps& caps = device->info().decoder_caps;
  const int widest = caps[Codec::h264].largest.width;
  for (const int width : {widest, std::min(widest + 16, max_picture_side)}) {
    RoutedDecoder automatic(*device, DecoderChoice::automatic);
    expect_as_in_software(automatic, scene_clip({width, 256}, Codec::h264));
    EXPECT_EQ(automatic.route(), width > widest ? DecodeRoute::software : DecodeRoute::hardware);
    EXPECT_EQ(automatic.route(), choose_route(caps, {.size = {width, 256}}, DecoderChoice::automatic));
  }
}

TEST_F(Nvdec, RecoversFromDamageAtTheNextKeyframe) {
  RoutedDecoder hardware(*device, DecoderChoice::hardware);
  const auto units = scene_clip({320, 240}, Codec::h264);
  Decoded ignored;
  std::mt19937 random(1);
  for (const AccessUnit& whole : units) {
    const AccessUnit unit = whole.keyframe ? whole : damaged(whole, random);
    try {
      hardware.decode(unit, std::bind_front(&Decoded::take, &ignored));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::damaged) << error.what();
    }
  }
  hardware.flush([](const DecodedPicture&, FrameRing&) {});
  expect_as_in_software(hardware, units);
}

}  // namespace
}  // namespace ocelli::testing
