#include "pipeline/simulator/simulator_clip.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "pipeline/media/reorder_hint.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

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
                                            dir / "cache", [&](double share) { done = share; }, encoding});
    return done == 1;
  }

  testing::TempDir dir;
  SyntheticScene scene = testing::busy_scene();
  CameraEncoding encoding;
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

TEST_F(SimulatorClipTest, EvenAShortClipHasTheBitRateOfItsProfile) {
  write(25);
  for (const char* profile :
       {"160x120@25:h264:80k", "160x120@25:h264:900k", "160x120@25:h265:200k", "160x120@25:mjpeg:1M"}) {
    prepare(profile);
    const auto wanted = static_cast<double>(parse_profile(profile).bits_per_second);
    EXPECT_NEAR(static_cast<double>(profile_of(units).bits_per_second), wanted, 0.05 * wanted) << profile;
  }
}

TEST_F(SimulatorClipTest, AStillSceneGetsOtherNoiseOnEveryPicture) {
  scene = SyntheticScene({.size = {160, 120}, .noise = 0});
  write(4);
  const auto change = [&] {
    prepare("160x120@25:mjpeg:20M");
    const auto pictures = testing::decode_units(units);
    return testing::distance(pictures.at(1).image.view(), pictures.at(2).image.view());
  };
  // Two normal deviates of 3 differ by 3.39 on average, and a third of the samples are colours, which get
  // none.
  EXPECT_NEAR(change(), 2.26, 0.3);
  encoding.noise = 0;
  EXPECT_LT(change(), 0.5);
}

TEST_F(SimulatorClipTest, AStillEncodingShowsTheSceneWithNobodyInIt) {
  SceneOptions options{.size = {160, 120}, .figures = 2, .empty_for = {}, .noise = 0};
  scene = SyntheticScene(options);
  write(80);
  options.figures = 0;
  const Image empty = SyntheticScene(options).frame(0);
  encoding = {.noise = 0, .length = Seconds(0.2)};
  const auto difference = [&] {
    EXPECT_TRUE(prepare("160x120@25:mjpeg:20M"));
    return testing::distance(testing::decode_units(units).at(3).image.view(), empty.view());
  };
  const double with_figures = difference();
  encoding.still = true;
  EXPECT_LT(difference(), with_figures / 2);
}

TEST_F(SimulatorClipTest, HasNoReorderHintUnlessAsked) {
  write(3);
  const auto hinted = [&] { return without_reorder_hint(units[0].bytes).size() < units[0].bytes.size(); };
  prepare("96x64");
  EXPECT_FALSE(hinted());
  encoding.reorder_hint = true;
  EXPECT_TRUE(prepare());
  EXPECT_TRUE(hinted());
}

TEST_F(SimulatorClipTest, KeyframesSlicesAndLengthAreAsAsked) {
  write(25);
  encoding = {.keyframe_interval = Seconds(0.4), .slices = 3, .length = Seconds(0.8)};
  prepare();
  ASSERT_EQ(units.size(), 20U);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(units[i].keyframe, i % 10 == 0);

  int slices = 0;
  const auto bytes = units[1].bytes;
  for (std::size_t i = 3; i < bytes.size(); ++i) {
    if (bytes[i - 3] == 0 && bytes[i - 2] == 0 && bytes[i - 1] == 1 && (bytes[i] & 31) == 1) ++slices;
  }
  EXPECT_EQ(slices, 3);
}

TEST_F(SimulatorClipTest, KeyframesThatBurstAreLargerAtTheSameBitRate) {
  write(75);
  encoding.keyframe_interval = Seconds(1);
  for (const char* profile : {"160x120@25:h264:200k", "160x120@25:h265:200k"}) {
    encoding.bursts = false;
    prepare(profile);
    const auto usual = static_cast<double>(units.at(50).bytes.size());
    encoding.bursts = true;
    prepare(profile);
    EXPECT_GT(static_cast<double>(units.at(50).bytes.size()), 1.5 * usual) << profile;
    EXPECT_NEAR(static_cast<double>(profile_of(units).bits_per_second), 200e3, 10e3) << profile;
  }
}

TEST_F(SimulatorClipTest, ItsPicturesAreOfTheProfilesKind) {
  write(6);
  for (const char* text :
       {"96x64@25:h264:ref3:bframes", "96x64@25:h264:ref1:422", "96x64@25:h264:ref1:444:10bit",
        "96x64@25:h264:ref1:interlaced", "96x64@25:h265:ref2:10bit"}) {
    prepare(text);
    StreamInfo profile = profile_of(units);
    profile.bits_per_second = 0;
    EXPECT_EQ(to_string(profile), to_string(parse_profile(text)));
  }
  EXPECT_THROW(prepare("96x64:h265:interlaced"), Error);
  EXPECT_THROW(prepare("96x64:h265:ref8"), Error);
  EXPECT_THROW(prepare("96x64:mjpeg:10bit"), Error);
}

TEST_F(SimulatorClipTest, IsNeverSavedOverItself) {
  write(3);
  EXPECT_THROW(encode_clip(dir / "clip.avi", dir / "." / "clip.avi", {}), Error);
  EXPECT_EQ(read_clip(dir / "clip.avi").size(), 3U);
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
