#include <fmt/core.h>

#include <cmath>
#include <random>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using FilterConformance = Conformance;
using Rows = std::vector<std::vector<float>>;

// Weights of both signs with no symmetry, which sum to about 1. They are large enough that a flipped or
// shifted kernel shows even at 63x63.
FilterSettings irregular(Size size) {
  std::minstd_rand random(size.width * 100 + size.height);
  std::uniform_real_distribution<float> any(-1, 1);
  const auto count = static_cast<float>(size.pixels());
  Rows rows(size.height, std::vector<float>(size.width));
  float sum = 0;
  for (auto& row : rows) {
    for (float& weight : row) sum += weight = any(random) / std::sqrt(count);
  }
  for (auto& row : rows) {
    for (float& weight : row) weight += (1 - sum) / count;
  }
  return {.kind = FilterKind::custom, .rows = rows};
}

FilterSettings of_rank_one(Size size) {
  const std::vector<float> across = irregular({size.width, 1}).rows.front();
  FilterSettings filter = irregular({1, size.height});
  for (auto& row : filter.rows) {
    const float scale = row.front();
    row = across;
    for (float& weight : row) weight *= scale;
  }
  return filter;
}

Script filtering(const Frame& frame, const FilterSettings& filter, int max_side = 0) {
  AnalysisSettings settings = bare_settings();
  settings.filter = filter;
  settings.max_side = max_side;
  const std::string name =
      filter.kind == FilterKind::custom
          ? fmt::format("custom {}x{}", filter.rows.front().size(), filter.rows.size())
          : fmt::format("{} {}, sigma {}", filter.kind == FilterKind::box ? "box" : "gaussian", filter.size,
                        filter.sigma);
  return script(name, {frame}, settings, {.analysed = true, .edges = true});
}

TEST_F(FilterConformance, GaussianAndBoxOfEverySize) {
  const Frame frame = speckles({139, 83}, 1, 0.5, 3);
  std::vector<Script> scripts;
  for (int size = 1; size <= FilterSettings::max_side; size += 2) {
    scripts.push_back(filtering(frame, {FilterKind::gaussian, size}));
    scripts.push_back(filtering(frame, {FilterKind::gaussian, size, 0.4 + size % 7}));
    scripts.push_back(filtering(frame, {FilterKind::box, size}));
  }
  expect_conforming(scripts);
}

TEST_F(FilterConformance, CustomKernelsOfEverySize) {
  const Frame frame = noise({{139, 83}}, 1);
  std::vector<Script> scripts;
  for (int side = 1; side <= FilterSettings::max_side; ++side)
    scripts.push_back(filtering(frame, irregular({side, side})));
  expect_conforming(scripts);
}

TEST_F(FilterConformance, KernelsThatAreNotSquare) {
  const Frame frame = noise({{139, 83}}, 1);
  std::vector<Script> scripts;
  for (const Size size : std::vector<Size>{{2, 1},
                                           {1, 2},
                                           {2, 2},
                                           {3, 3},
                                           {3, 5},
                                           {4, 7},
                                           {8, 3},
                                           {63, 1},
                                           {1, 63},
                                           {62, 5},
                                           {2, 63},
                                           {40, 62}}) {
    scripts.push_back(filtering(frame, irregular(size)));
    scripts.push_back(filtering(frame, of_rank_one(size)));
  }
  expect_conforming(scripts);
}

TEST_F(FilterConformance, ResultsSaturate) {
  const Frame frame = clouds({139, 83}, 1);
  std::vector<Script> scripts;
  for (const Rows& rows : std::vector<Rows>{{{0}},
                                            {{-1}},
                                            {{256}},
                                            {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}},
                                            {{0, -31, 0}, {-31, 125, -31}, {0, -31, 0}}}) {
    scripts.push_back(filtering(frame, {.kind = FilterKind::custom, .rows = rows}));
  }
  expect_conforming(scripts);
}

TEST_F(FilterConformance, PicturesSmallerThanTheKernel) {
  std::vector<Script> scripts;
  for (const Size size :
       std::vector<Size>{{1, 1}, {2, 1}, {1, 2}, {2, 2}, {3, 7}, {17, 4}, {31, 32}, {200, 1}, {2, 200}}) {
    for (const int side : {3, 7, 21, 63}) {
      const Frame frame = noise({size}, side);
      scripts.push_back(filtering(frame, {FilterKind::gaussian, side}));
      scripts.push_back(filtering(frame, {FilterKind::box, side}));
      scripts.push_back(filtering(frame, irregular({side, side - 1})));
    }
  }
  expect_conforming(scripts);
}

TEST_F(FilterConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    const int side = 3 + size.width % 4 * 2;
    scripts.push_back(filtering(noise({size}, 1), {FilterKind::gaussian, side}));
    scripts.push_back(filtering(noise({size}, 2), irregular({side, side})));
  }
  expect_conforming(scripts);
}

TEST_F(FilterConformance, ComesAfterShrinking) {
  const Frame frame = noise({{417, 251}}, 1);
  expect_conforming({filtering(frame, {FilterKind::gaussian, 5}, 208),
                     filtering(frame, irregular({5, 5}), 139), filtering(frame, irregular({45, 45}), 208)});
}

TEST_F(FilterConformance, KernelChangesBetweenFrames) {
  Script changing = script("changing", moving_scene({{139, 83}}, 1, 14), bare_settings());
  FilterSettings mirrored = irregular({45, 45});
  std::swap(mirrored.rows.front(), mirrored.rows.back());
  const std::vector<FilterSettings> filters{{FilterKind::gaussian, 5},
                                            {FilterKind::gaussian, 5, 3},
                                            {FilterKind::box, 5},
                                            {},
                                            irregular({5, 5}),
                                            irregular({45, 45}),
                                            mirrored};
  for (std::size_t i = 0; i < changing.takes.size(); ++i)
    changing.takes[i].settings.filter = filters[i % filters.size()];
  expect_conforming({changing});
}

TEST_F(FilterConformance, LargeFrames) {
  const Frame full_hd = noise({{1920, 1080}}, 1);
  const Frame ultra_hd = noise({{3840, 2160}}, 2);
  expect_conforming({filtering(full_hd, {FilterKind::gaussian, 63}), filtering(full_hd, irregular({7, 7})),
                     filtering(full_hd, irregular({63, 63})), filtering(ultra_hd, {FilterKind::gaussian, 3}),
                     filtering(ultra_hd, irregular({63, 63}))});
}

}  // namespace
}  // namespace ocelli::testing
