#include "pipeline/calibration/samples.h"

#include <gtest/gtest.h>

#include "pipeline/media/profile.h"
#include "pipeline/resources/costs.h"

namespace ocelli {
namespace {

TEST(CalibrationSamples, AreOfTheirKindAndNearATypicalBitRate) {
  for (const Codec codec : calibrated_codecs) {
    for (const Size size : {small_sample, large_sample}) {
      const StreamInfo profile{size, 25, codec};
      SCOPED_TRACE(to_string(profile));
      const auto units = calibration_sample(codec, size);
      ASSERT_FALSE(units.empty());
      EXPECT_TRUE(units.front().keyframe);
      EXPECT_EQ(units.front().format->codec, codec);
      EXPECT_EQ(units.front().format->size, size);
      double bits = 0;
      for (const AccessUnit& unit : units) bits += 8 * static_cast<double>(unit.bytes.size());
      EXPECT_NEAR(bits * 25 / static_cast<double>(units.size()) / static_cast<double>(bit_rate(profile)), 1,
                  0.3);
    }
  }
}

}  // namespace
}  // namespace ocelli
