#include <fmt/core.h>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

class CannyConformance : public Conformance {
 protected:
  // Also that the strong seed does reach far: a picture that breaks its edge early would test nothing.
  void expect_long_floods(const std::vector<Script>& scripts, int edge_pixels) {
    expect_conforming(scripts);
    play(device(), scripts, [&](std::size_t camera, std::size_t, const FrameResult& result) {
      EXPECT_GT(result.edge_pixels, edge_pixels) << scripts[camera].name;
    });
  }
};

const std::vector<EdgeSettings> usual{{50, 150, false}, {50, 150, true}};
// With thresholds of 0, every local maximum shows.
const std::vector<EdgeSettings> every_maximum{{0, 0, false}, {0, 0, true}};
const std::vector<EdgeSettings> varied{
    {50, 150, false},   {50, 150, true},      {0, 0, false},       {0, 0, true},      {10.7, 30.2, false},
    {10.7, 30.2, true}, {100, 100, false},    {100, 100, true},    {1, 700, false},   {1, 500, true},
    {400, 900, false},  {300.5, 700.5, true}, {2040, 2040, false}, {1100, 2040, true}};

// One camera for each setting, so that neighbours in a batch differ.
void add(std::vector<Script>& scripts, const char* name, const Frame& frame,
         const std::vector<EdgeSettings>& all) {
  for (const EdgeSettings& edges : all) {
    AnalysisSettings settings = bare_settings();
    settings.edges = edges;
    scripts.push_back(
        script(fmt::format("{}, L{} {} to {}", name, edges.l2_gradient ? 2 : 1, edges.low, edges.high),
               {frame}, settings, {.edges = true}));
  }
}

// Weak all along, and strong only at `seed`, from where hysteresis must travel the whole arm.
Frame faint_spiral(Size size, Box seed) {
  return painted(spiral(size, 3, 24), seed, 255);
}

TEST_F(CannyConformance, RealFrames) {
  const std::vector<Frame> frames = footage(20);
  std::vector<Script> scripts;
  add(scripts, "frame 0", frames.front(), varied);
  add(scripts, "frame 19", frames.back(), usual);
  expect_conforming(scripts);
}

TEST_F(CannyConformance, NoiseOfEveryContrast) {
  const Size size{301, 203};
  std::vector<Script> scripts;
  add(scripts, "noise", noise({size, PixelFormat::nv12}, 1), varied);
  add(scripts, "binary noise", speckles(size, 2, 0.5), varied);
  add(scripts, "binary blocks", speckles(size, 3, 0.5, 2), varied);
  add(scripts, "clouds", clouds(size, 4), varied);
  add(scripts, "noise full of ties", noise({size, PixelFormat::gray}, 5, 100, 102), every_maximum);
  add(scripts, "white", flat(size, 255), every_maximum);
  expect_conforming(scripts);
}

TEST_F(CannyConformance, GradientsAtTheBoundariesBetweenDirections) {
  std::vector<Script> scripts;
  add(scripts, "boundary gradients", boundary_gradients(), every_maximum);
  expect_conforming(scripts);
}

TEST_F(CannyConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  unsigned seed = 0;
  for (const Size size : awkward_sizes()) {
    add(scripts, "noise", noise({size, PixelFormat::gray}, ++seed), {{200, 700, false}, {150, 500, true}});
    ++seed;
    add(scripts, "clouds", clouds(size, seed), {{20, 200, seed % 4 == 0}});
  }
  expect_conforming(scripts);
}

TEST_F(CannyConformance, HysteresisFollowsASpiral) {
  const Size size{323, 245};
  std::vector<Script> scripts;
  add(scripts, "from outside", faint_spiral(size, {0, 0, 4, 4}), usual);
  add(scripts, "from inside", faint_spiral(size, {151, 118, 9, 9}), usual);
  expect_long_floods(scripts, 10'000);
  scripts.clear();
  add(scripts, "without a strong pixel", spiral(size, 3, 24), usual);
  expect_conforming(scripts);
}

TEST_F(CannyConformance, HysteresisFollowsDiagonalsBothWays) {
  // The contrast rises towards `strong_x`.
  const auto zigzag = [](int strong_x) {
    return drawn({700, 150}, [=](int x, int y) {
      return y > 5 + std::abs(x % 260 - 130) ? std::max(20, 60 - std::abs(x - strong_x)) : 0;
    });
  };
  std::vector<Script> scripts;
  add(scripts, "from the left", zigzag(0), usual);
  add(scripts, "from the right", zigzag(699), usual);
  expect_long_floods(scripts, 690);
}

TEST_F(CannyConformance, LargeFrames) {
  const Frame real = footage(1).front();
  for (const Size size : {Size{1279, 721}, Size{1920, 1080}, Size{2561, 1441}, Size{3840, 2160}}) {
    std::vector<Script> scripts;
    add(scripts, "real", resized(real, size), {{50, 150, false}, {15, 60, true}});
    add(scripts, "noise", noise({size, PixelFormat::gray}, 1), {{100, 900, false}});
    add(scripts, "spiral", faint_spiral(size, {0, 0, 4, 4}), {{50, 150, false}});
    expect_conforming(scripts);
  }
}

}  // namespace
}  // namespace ocelli::testing
