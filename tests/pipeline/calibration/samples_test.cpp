#include "pipeline/calibration/samples.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "pipeline/media/reorder_hint.h"
#include "pipeline/resources/costs.h"
#include "pipeline/simulator/simulator_clip.h"
#include "vision/error.h"

namespace ocelli {
namespace {

void expect_sample(Codec codec, Size size, SampleVariant kind) {
  const StreamInfo typical{size, 25, codec};
  SCOPED_TRACE(to_string(typical) + " of kind " + std::to_string(static_cast<int>(kind)));
  const auto units = calibration_sample(codec, size, kind);
  ASSERT_TRUE(units.at(0).keyframe);
  EXPECT_EQ(std::ranges::count(units, true, &AccessUnit::keyframe), 1);

  const StreamInfo profile = profile_of(units);
  EXPECT_EQ(profile.codec, codec);
  EXPECT_EQ(profile.size, size);
  EXPECT_EQ(profile.fps, 25);
  EXPECT_EQ(profile.b_frames, kind == SampleVariant::reordered);
  const double times = kind == SampleVariant::rich ? 2.5 : 1;
  EXPECT_NEAR(static_cast<double>(profile.bits_per_second) / static_cast<double>(bit_rate(typical)), times,
              0.05 * times);
  if (codec != Codec::h264) return;
  EXPECT_EQ(profile.reference_frames,
            kind == SampleVariant::reordered || kind == SampleVariant::referenced ? 3 : 1);
  EXPECT_EQ(without_reorder_hint(units[0].bytes).size(), units[0].bytes.size());
}

TEST(CalibrationSamples, AreOfTheirKindAndAtItsBitRate) {
  for (const Size size : {small_sample, large_sample}) {
    for (const Codec codec : calibrated_codecs) expect_sample(codec, size, SampleVariant::plain);
    for (const Codec codec : {Codec::h264, Codec::h265}) {
      expect_sample(codec, size, SampleVariant::rich);
      if (codec == Codec::h264 || size == small_sample) expect_sample(codec, size, SampleVariant::reordered);
      if (size == small_sample) expect_sample(codec, size, SampleVariant::deep);
    }
  }
  expect_sample(Codec::h264, small_sample, SampleVariant::referenced);
}

TEST(CalibrationSamples, ARichOnePlaysOnThePlainOnesDecoder) {
  for (const Size size : {small_sample, large_sample}) {
    for (const Codec codec : {Codec::h264, Codec::h265}) {
      EXPECT_EQ(*calibration_sample(codec, size, SampleVariant::rich).at(0).format,
                *calibration_sample(codec, size).at(0).format);
    }
  }
}

TEST(CalibrationSamples, OneThatDoesNotExistIsRefused) {
  EXPECT_THROW(calibration_sample(Codec::mjpeg, small_sample, SampleVariant::reordered), Error);
}

}  // namespace
}  // namespace ocelli
