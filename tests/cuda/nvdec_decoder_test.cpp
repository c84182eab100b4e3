#include <gmock/gmock.h>

#include <cstdlib>
#include <random>

#include "cuda/runtime/stream.h"
#include "pipeline/capacity/samples.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/media/synthetic_clip.h"
#include "tests/cuda/gpu_test.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using ::testing::HasSubstr;

struct Decoded {
  std::vector<Image> pictures;
  std::vector<MediaTime> times;
  std::size_t held_back = 0;  // until the flush

  void take(const DecodedPicture& picture, FrameRing& ring) {
    const FrameSlot slot = ring.acquire(picture.layout());
    picture.copy_to(slot.view());
    Image& copy = pictures.emplace_back(picture.layout());
    const cuda::Stream stream;
    stream.copy(copy.view().data, slot.view().data, copy.layout().bytes());
    stream.wait();
    times.push_back(picture.time());
  }
};

int largest_difference(const Image& a, const Image& b) {
  const FrameLayout layout = a.layout();
  int largest = 0;
  for (int y = 0; y < layout.size.height + layout.chroma_size().height; ++y) {
    for (int x = 0; x < layout.size.width; ++x) {
      largest = std::max(largest, std::abs(a.view().luma(y)[x] - b.view().luma(y)[x]));
    }
  }
  return largest;
}

std::vector<AccessUnit> scene_clip(Size size, Codec codec, int b_frames = 0) {
  const SyntheticScene scene({.size = size, .empty_for = {}});
  EncoderOptions options = encoding_of(scene, codec);
  options.keyframe_interval = 10;
  options.b_frames = b_frames;
  options.reference_frames = 1 + b_frames;
  return encode_scene(scene, 24, options);
}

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

  Decoded expect_as_in_software(RoutedDecoder& hardware, const std::vector<AccessUnit>& units,
                                int tolerance = 0) {
    RoutedDecoder software(*device, DecoderChoice::software);
    const Decoded wanted = decode(software, units);
    Decoded got = decode(hardware, units);
    EXPECT_EQ(got.times, wanted.times);
    EXPECT_EQ(got.pictures.size(), units.size());
    int largest = 0;
    for (std::size_t i = 0; i < std::min(got.pictures.size(), wanted.pictures.size()); ++i) {
      const bool comparable = got.pictures[i].layout() == wanted.pictures[i].layout();
      largest = std::max(largest, comparable ? largest_difference(got.pictures[i], wanted.pictures[i]) : 256);
    }
    EXPECT_LE(largest, tolerance);
    return got;
  }

  Decoded expect_as_in_software(const std::vector<AccessUnit>& units, int tolerance = 0) {
    RoutedDecoder hardware(*device, DecoderChoice::hardware);
    return expect_as_in_software(hardware, units, tolerance);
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

TEST_F(Nvdec, BFramesComeInDisplayOrder) {
  EXPECT_TRUE(std::ranges::is_sorted(expect_as_in_software(scene_clip({320, 240}, Codec::h264, 2)).times));
}

// JPEG leaves the rounding of its inverse transform open.
TEST_F(Nvdec, JpegIsCloseToSoftware) {
  expect_as_in_software(scene_clip({640, 360}, Codec::mjpeg), 2);
  expect_as_in_software(scene_clip({641, 361}, Codec::mjpeg), 2);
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

TEST_F(Nvdec, RecoversFromDamageAtTheNextKeyframe) {
  RoutedDecoder hardware(*device, DecoderChoice::hardware);
  const auto units = scene_clip({320, 240}, Codec::h264);
  Decoded ignored;
  std::mt19937 random(1);
  for (AccessUnit unit : units) {
    std::vector bytes(unit.bytes.begin(), unit.bytes.end());
    for (std::size_t i = bytes.size() / 2; i < bytes.size() && !unit.keyframe; ++i) bytes[i] = random();
    unit.bytes = bytes;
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
