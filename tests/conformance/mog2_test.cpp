#include <array>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using Mog2Conformance = Conformance;

constexpr PictureRequest mask_only{.mask = true};

AnalysisSettings with(const Mog2Settings& mog2, int max_side = 0) {
  AnalysisSettings settings = bare_settings();
  settings.max_side = max_side;
  settings.background = {.model = BackgroundModel::mog2, .mog2 = mog2};
  return settings;
}

const std::array<Mog2Settings, 6> varied{{
    {},
    {.detect_shadows = true},
    {.history = 20, .var_threshold = 9, .var_threshold_gen = 16, .background_ratio = 0.6},
    {.history = 5, .complexity_reduction = 0.4, .detect_shadows = true, .shadow_threshold = 0.8},
    {.history = 50, .var_init = 100, .var_min = 20, .var_max = 30, .complexity_reduction = 0},
    {.history = 30, .var_threshold = 40, .var_threshold_gen = 1, .var_init = 2, .var_min = 1, .var_max = 400},
}};

std::vector<Script> under_every_setting(const std::vector<Frame>& frames, int max_side) {
  std::vector<Script> scripts;
  for (const Mog2Settings& mog2 : varied) {
    scripts.push_back(
        script("setting " + std::to_string(scripts.size()), frames, with(mog2, max_side), mask_only));
  }
  return scripts;
}

TEST_F(Mog2Conformance, LargeWholeOfRealFootage) {
  expect_conforming({script("vtest", footage(footage_frames), with({}), mask_only)});
}

TEST_F(Mog2Conformance, LargeRealFootageWithShadowsAndOtherSettings) {
  expect_conforming(under_every_setting(footage(100), 256));
}

TEST_F(Mog2Conformance, MovingScene) {
  expect_conforming(under_every_setting(moving_scene({{131, 67}}, 1, 40), 0));
}

// Noise fills all five modes and keeps replacing the weakest. Black is the special case of shadow detection.
TEST_F(Mog2Conformance, NoiseAndBlack) {
  const Size size{131, 67};
  std::vector<Frame> frames;
  for (unsigned i = 0; i < 40; ++i)
    frames.push_back(painted(noise({size, PixelFormat::gray}, i), {0, 0, 9, 9}, 0));
  expect_conforming(under_every_setting(frames, 0));
}

TEST_F(Mog2Conformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    scripts.push_back(
        script("scene", moving_scene({size}, 1, 4), with(varied.at(scripts.size() % 2)), mask_only));
  }
  expect_conforming(scripts);
}

TEST_F(Mog2Conformance, SettingsChangeWithoutForgetting) {
  Script changing = script("changing", moving_scene({{131, 67}}, 1, 48), with({}), mask_only);
  for (std::size_t i = 0; i < changing.takes.size(); ++i)
    changing.takes[i].settings = with(varied.at(i / 4 % varied.size()));
  expect_conforming({changing});
}

}  // namespace
}  // namespace ocelli::testing
