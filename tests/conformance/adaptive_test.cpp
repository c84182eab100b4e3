#include <array>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using AdaptiveConformance = Conformance;

constexpr PictureRequest mask_only{.mask = true};

AnalysisSettings with(const AdaptiveSettings& adaptive) {
  AnalysisSettings settings = bare_settings();
  settings.background.adaptive = adaptive;
  return settings;
}

// From rates that round to their minimum to rates near 1.
const std::array<AdaptiveSettings, 5> varied{{{},
                                              {1, Seconds(0.1), Seconds(0.1)},
                                              {1, Seconds(60), Seconds(300)},
                                              {254, Seconds(0.1), Seconds(300)},
                                              {40, Seconds(60), Seconds(0.1)}}};

// The mask shows the state only where a sample is near its threshold, which noise keeps bringing about.
std::vector<Frame> flicker(Size size, int frames) {
  std::vector<Frame> all;
  for (int i = 0; i < frames; ++i) {
    const int reach = 3 + i * 17 % 125;
    all.push_back(i % 7 == 6 ? speckles(size, i, 0.5)
                             : noise({size, PixelFormat::gray}, i, 128 - reach, 128 + reach));
  }
  return all;
}

TEST_F(AdaptiveConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    scripts.push_back(
        script("flicker", flicker(size, 4), with(varied.at(scripts.size() % varied.size())), mask_only));
  }
  expect_conforming(scripts);
}

TEST_F(AdaptiveConformance, ExtremeSettingsOverManyFrames) {
  const std::vector<Frame> frames = flicker({131, 67}, 60);
  std::vector<Script> scripts;
  for (const AdaptiveSettings& adaptive : varied) {
    scripts.push_back(script("setting " + std::to_string(scripts.size()), frames, with(adaptive), mask_only));
  }
  expect_conforming(scripts);
}

TEST_F(AdaptiveConformance, TimeThatStandsStillOrLeaps) {
  constexpr std::array<std::int64_t, 6> steps_us{40'000, 0, 1, 3'600'000'000, 333'333, 0};
  Script uneven = script("uneven", flicker({131, 67}, 30), bare_settings(), mask_only);
  MediaTime time{123'456'789};
  for (std::size_t i = 0; i < uneven.takes.size(); ++i) {
    uneven.takes[i].time = time += MediaTime(steps_us.at(i % steps_us.size()));
  }
  expect_conforming({uneven});
}

TEST_F(AdaptiveConformance, LargeRealFootageWithDefaultSettings) {
  expect_conforming(
      {script("vtest", footage(40, PixelFormat::nv12), {.background = {BackgroundModel::adaptive}})});
}

TEST_F(AdaptiveConformance, LargeFrames) {
  expect_conforming({script("scene", moving_scene({{1920, 1080}}, 1, 3),
                            {.max_side = 0, .background = {BackgroundModel::adaptive}}),
                     script("scene", moving_scene({{3840, 2160}}, 2, 3), bare_settings())});
}

}  // namespace
}  // namespace ocelli::testing
