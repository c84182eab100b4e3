#include "pipeline/simulator/simulator_clip.h"

#include <gtest/gtest.h>

#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

struct SimulatorClipTest : ::testing::Test {
  void write(int frames, Codec codec = Codec::h264) const {
    write_scene(dir / "clip.avi", scene, frames, encoding_of(scene, codec));
  }

  // Returns whether it was encoded.
  bool prepare(const char* profile = nullptr) {
    double done = 0;
    units = prepare_clip(dir / "clip.avi", {profile ? std::optional(parse_profile(profile)) : std::nullopt,
                                            dir / "cache", [&](double share) { done = share; }});
    return done == 1;
  }

  testing::TempDir dir;
  SyntheticScene scene = testing::busy_scene();
  std::vector<AccessUnit> units;
};

TEST_F(SimulatorClipTest, H264IsSentAsItIs) {
  write(10);
  EXPECT_FALSE(prepare());
  EXPECT_EQ(units.size(), 10U);
  EXPECT_FALSE(std::filesystem::exists(dir / "cache"));
}

TEST_F(SimulatorClipTest, AnotherCodecIsEncodedOnceForEachContentAndProfile) {
  write(10, Codec::mjpeg);
  EXPECT_TRUE(prepare());
  EXPECT_TRUE(to_string(profile_of(units)).starts_with("160x120@25:h264:"));
  EXPECT_FALSE(prepare());
  EXPECT_EQ(units.size(), 10U);
  EXPECT_TRUE(prepare("96x64@25:mjpeg"));
  EXPECT_TRUE(to_string(profile_of(units)).starts_with("96x64@25:mjpeg:"));
  write(11, Codec::mjpeg);
  EXPECT_TRUE(prepare());
}

TEST_F(SimulatorClipTest, ASlowerProfileLeavesPicturesOutAndAFasterRepeatsNone) {
  write(25);
  prepare("96x64@5");
  EXPECT_NEAR(units.size(), 5, 1);
  EXPECT_EQ(profile_of(units).fps, 5);
  prepare("96x64@50");
  EXPECT_EQ(units.size(), 25U);
  EXPECT_EQ(profile_of(units).fps, 50);
}

TEST_F(SimulatorClipTest, AProfileThatLeavesOnePictureKeepsItsRate) {
  write(10);
  prepare("96x64@1:h264");
  EXPECT_EQ(units.size(), 1U);
  EXPECT_EQ(profile_of(units).fps, 1);
  prepare("96x64@0.1:h264");
  EXPECT_EQ(profile_of(units).fps, 0.1);
}

TEST_F(SimulatorClipTest, ADamagedCacheIsEncodedAgain) {
  write(10);
  prepare("96x64");
  std::filesystem::resize_file(*std::filesystem::directory_iterator(dir / "cache"), 900);
  EXPECT_TRUE(prepare("96x64"));
  EXPECT_EQ(units.size(), 10U);
}

TEST_F(SimulatorClipTest, AnInterruptedEncodingLeavesNothing) {
  write(10);
  const auto interrupt = [](double) { throw std::range_error("interrupted"); };
  EXPECT_THROW(prepare_clip(dir / "clip.avi", {parse_profile("96x64"), dir / "cache", interrupt}),
               std::range_error);
  EXPECT_TRUE(std::filesystem::is_empty(dir / "cache"));
}

}  // namespace
}  // namespace ocelli
