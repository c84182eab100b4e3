#include <fmt/core.h>

#include <algorithm>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/difference.h"
#include "tests/conformance/harness/patterns.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

using BatchConformance = Conformance;

// Settings that a model's shape does not depend on; each cycles with a period of its own.
void vary(AnalysisSettings& settings, int i) {
  settings.edges = {10.0 + i % 7 * 10, 80.0 + i % 5 * 30, i % 3 == 0};
  settings.morphology = {i % 3, i % 4};
  settings.motion.min_size = i % 2 * 0.002;
  settings.background.adaptive = {5 + i % 6 * 5, Seconds(0.2 + i % 3), Seconds(1 + i % 5)};
}

// Cameras that differ in everything. With `exact`, only in what has no floating point.
std::vector<Script> mixed_cameras(int count, int frames, bool exact) {
  const std::vector<Size> sizes{{160, 120}, {33, 17}, {320, 240}, {1, 1}, {257, 63}, {64, 200}, {351, 289}};
  FilterSettings wide{.kind = FilterKind::custom, .rows = {41, std::vector<float>(41, 0.0004F)}};
  wide.rows[3][7] = 0.3F;
  const std::vector<FilterSettings> filters{{}, {FilterKind::gaussian, 5}, {}, {FilterKind::box, 9}, wide};
  std::vector<Script> scripts;
  for (int i = 0; i < count; ++i) {
    AnalysisSettings settings{.max_side = i % 3 * 64, .background = {BackgroundModel::adaptive}};
    vary(settings, i);
    if (!exact) settings.filter = filters[i % filters.size()];
    if (i % 4 == 2) settings.background.model = BackgroundModel::adaptive;
    if (!exact && i % 4 == 1) settings.background.model = BackgroundModel::mog2;
    const FrameLayout layout{sizes[i % sizes.size()], i % 2 == 0 ? PixelFormat::nv12 : PixelFormat::gray};
    scripts.push_back(script(fmt::format("camera {}", i), moving_scene(layout, i, frames - i % 3), settings));
  }
  return scripts;
}

void ask_for(std::vector<Script>& scripts, PictureRequest pictures) {
  for (Script& one : scripts) {
    for (Take& take : one.takes) take.pictures = pictures;
  }
}

std::string differences(const FrameResult& got, const FrameResult& wanted) {
  Differences found;
  found.compare_figures(got, wanted);
  if (got.pictures && wanted.pictures) {
    found.compare("analysed", got.pictures->analysed, wanted.pictures->analysed);
    found.compare("mask", got.pictures->mask, wanted.pictures->mask);
    found.compare("edges", got.pictures->edges, wanted.pictures->edges);
    found.compare("thumbnail", got.pictures->thumbnail, wanted.pictures->thumbnail);
  }
  return found.text();
}

TEST_F(BatchConformance, MixedCameras) {
  expect_conforming(mixed_cameras(64, 6, false));
}

TEST_F(BatchConformance, ResultsAreTheSameAloneAndInAMixedBatch) {
  std::vector<Script> scripts = mixed_cameras(64, 6, false);
  std::vector<std::vector<FrameResult>> alone(scripts.size());
  for (std::size_t i = 0; i < scripts.size(); ++i) {
    play(device(), {scripts[i]},
         [&](std::size_t, std::size_t, const FrameResult& result) { alone[i].push_back(result); });
  }
  const auto expect_same = [&](const char* how) {
    play(device(), scripts, [&](std::size_t camera, std::size_t take, const FrameResult& result) {
      expect_none(differences(result, alone[camera][take]),
                  fmt::format("{}, take {}, {}", scripts[camera].name, take, how));
    });
  };
  expect_same("mixed");
  std::ranges::reverse(scripts);
  std::ranges::reverse(alone);
  ask_for(scripts, {});
  expect_same("mixed in reverse, without pictures");
}

TEST_F(BatchConformance, OnlyThePicturesAskedForComeBack) {
  std::vector<Script> scripts = mixed_cameras(32, 6, true);
  int bits = 0;
  for (Script& one : scripts) {
    for (Take& take : one.takes) {
      take.pictures = {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0, (bits & 16) != 0};
      bits += 7;
    }
  }
  expect_conforming(scripts);
}

TEST_F(BatchConformance, SettingsChangeBetweenFrames) {
  std::vector<Script> scripts = mixed_cameras(7, 14, true);
  int i = 0;
  for (Script& one : scripts) {
    for (Take& take : one.takes) vary(take.settings, ++i);
  }
  expect_conforming(scripts);
}

TEST_F(BatchConformance, BackgroundOnlyLearnsAndReportsNothing) {
  std::vector<Script> scripts = mixed_cameras(7, 12, true);
  ask_for(scripts, {});
  for (Script& one : scripts) {
    for (const std::size_t take : {0, 4, 5, 8}) one.takes[take].scope = Scope::background_only;
  }
  expect_conforming(scripts);
}

TEST_F(BatchConformance, AsManyFramesAsABatchHolds) {
  const BatchLimits limits = device().analyzer().limits();
  std::vector<Script> scripts;
  for (int i = 0; i < limits.frames; ++i) {
    const FrameLayout layout{{1 + i % 13, 1 + i % 7}};
    scripts.push_back(script("noise", {noise(layout, i), noise(layout, i + 1)}, bare_settings(),
                             {.mask = true, .edges = true}));
  }
  expect_conforming(scripts);
}

TEST_F(BatchConformance, LargeAsManyPixelsAsABatchHolds) {
  const BatchLimits limits = device().analyzer().limits();
  const std::vector<Frame> frames = moving_scene({{1024, 512}, PixelFormat::gray}, 1, 2);
  const std::int64_t count =
      std::min<std::int64_t>(limits.pixels / frames[0]->layout().size.pixels(), limits.frames);
  ASSERT_GT(count, 0);
  const Script one = script("scene", frames, {.max_side = 0}, {});
  std::vector<FrameResult> alone;
  play(device(), {one},
       [&](std::size_t, std::size_t, const FrameResult& result) { alone.push_back(result); });
  play(device(), std::vector<Script>(count, one),
       [&](std::size_t camera, std::size_t take, const FrameResult& result) {
         expect_none(differences(result, alone[take]),
                     fmt::format("camera {} of {}, take {}", camera, count, take));
       });
}

TEST_F(BatchConformance, LargestFrame) {
  constexpr int side = max_picture_side;
  const Frame black = flat({side, side}, 0);
  const Frame marked = painted(painted(black, {0, 4000, side, 3}, 255), {side - 40, side - 30, 40, 30}, 200);
  Script largest = script("boxes", {black, marked}, bare_settings());
  largest.takes.front().pictures = {};
  expect_conforming({largest});
}

TEST_F(BatchConformance, NothingIsAllocatedInSteadyFlow) {
  constexpr std::size_t warm_up = 8;
  std::vector<Script> scripts = mixed_cameras(20, 30, false);
  ask_for(scripts, {});
  // More blobs and edges than any frame of the warm-up had.
  for (Script& one : scripts) one.takes[20].frame = noise(one.takes[20].frame->layout(), 1);
  std::vector<std::uint64_t> allocations;
  play(device(), scripts, [&](std::size_t camera, std::size_t take, const FrameResult&) {
    if (camera == 0 && take >= warm_up) allocations.push_back(device().memory().allocations);
  });
  EXPECT_EQ(allocations, std::vector<std::uint64_t>(30 - warm_up, allocations.front()));
}

TEST_F(BatchConformance, ABatchFinishesUnaskedAndIsTimed) {
  const Frame frame = noise({{640, 480}}, 1);
  const AnalysisSettings settings;
  const auto model = device().analyzer().create_model(ModelShape::of(frame->layout().size, settings));
  const FrameSlot slot = device().ring(Memory::host).acquire(frame->layout());
  copy_frame(frame->view(), slot.view());
  const std::vector<FrameJob> jobs{{model.get(), &settings, slot.view()}};

  device().analyzer().submit(jobs, Scope::whole_analysis);
  EXPECT_TRUE(eventually([] { return device().analyzer().finished(); }));
  BatchResult result;
  device().analyzer().collect(result);

  EXPECT_EQ(result.frames.size(), 1);
  EXPECT_GT(result.timings.busy.count(), 0);
  EXPECT_GT(result.timings[Stage::background].count(), 0);
  EXPECT_GT(result.timings[Stage::edges].count(), 0);
  EXPECT_GE(device().analyzer().model_bytes(model->shape()), 4 * 640 * 480);
}

}  // namespace
}  // namespace ocelli::testing
