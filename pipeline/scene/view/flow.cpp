#include "pipeline/scene/view/flow.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace ocelli::view {
namespace {

// Unless this share of the cells has changed by this many gray levels, nothing needs comparing.
constexpr float least_changed = 0.1F;
constexpr float least_change = 2;
constexpr float noise = 1.5F;     // of a slope, in gray levels
constexpr float faded = 0.3F;     // of the colour under infrared
constexpr float covered = 0.35F;  // of the contrast under a cover

constexpr int tile_columns = 3;
constexpr int tile_rows = 2;
// The outermost cells are left for the displacements.
constexpr Size tile_size{(BlockStats::columns - 2) / tile_columns, (BlockStats::rows - 2) / tile_rows};
constexpr float least_texture = 0.1F;  // a cell, for a tile to count
constexpr int least_tiles = 4;
// Correlations of a tile's structure with what it was.
constexpr float in_place = 0.45F;
constexpr float found = 0.6F;
constexpr float unmoved = 0.9F;    // which spares the search
constexpr double together = 0.75;  // of the shifted tiles. The people in a crowd go different ways

constexpr double least_response = 0.5;  // of phase correlation
constexpr double half_cell = 0.5;

struct Tiles {
  int textured = 0;
  int shifted = 0;  // found a cell away
  int lost = 0;
  // Sums of the ways that the shifted ones have gone.
  int right = 0;
  int down = 0;
  int outward = 0;
};

float agreement(const Structure& a, const Structure& b, Box tile, int displacement) {
  float sum = 0;
  for_cells(tile, [&](int i) { sum += a.agreement(b, i, displacement); });
  return sum;
}

void add_tile(const Structure& old, const Structure& seen, int column, int row, Tiles& tiles) {
  const Box tile{1 + column * tile_size.width, 1 + row * tile_size.height, tile_size.width, tile_size.height};
  const float scale = std::sqrt(agreement(old, old, tile, 0) * agreement(seen, seen, tile, 0));
  if (scale < least_texture * static_cast<float>(tile_size.pixels())) return;
  ++tiles.textured;
  float best = agreement(old, seen, tile, 0);
  if (best > unmoved * scale) return;
  cv::Point way;
  for (int down = -1; down <= 1; ++down) {
    for (int right = -1; right <= 1; ++right) {
      const float there = agreement(old, seen, tile, cell_at(right, down));
      if (there <= best) continue;
      best = there;
      way = {right, down};
    }
  }
  if (way != cv::Point() && best > found * scale) {
    ++tiles.shifted;
    tiles.right += way.x;
    tiles.down += way.y;
    tiles.outward += way.x * (column - 1) + way.y * (2 * row - 1);
  } else if (way != cv::Point() || best < in_place * scale) {
    ++tiles.lost;
  }
}

// In cells, or none if the two have too little in common.
cv::Point2d displacement_between(const Grid& before, const Grid& now) {
  static const cv::Mat window = [] {
    cv::Mat made;
    cv::createHanningWindow(made, {BlockStats::columns, BlockStats::rows}, CV_32F);
    return made;
  }();
  const auto centred = [](const Grid& grid) -> cv::Mat {
    return cv::Mat(grid, false).reshape(1, BlockStats::rows) - mean(grid);
  };
  double response = 0;
  const cv::Point2d peak = cv::phaseCorrelate(centred(before), centred(now), window, &response);
  return response >= least_response ? peak : cv::Point2d();
}

}  // namespace

Flow flow_between(const Glance& before, const Glance& now) {
  const auto changed = [&](int i) { return std::abs(now.luma[i] - before.luma[i]) > least_change; };
  if (share_of_cells(changed) < least_changed) return {};
  // Infrared may turn dark against bright into the reverse.
  if (colour_changed(now.colour, before.colour, faded)) return {};
  const Structure old = structure_of(before.luma, noise);
  const Structure seen = structure_of(now.luma, noise);
  if (std::min(old.contrast, seen.contrast) < std::max(least_contrast, covered * old.contrast)) return {};

  Tiles tiles;
  for (int i = 0; i < tile_columns * tile_rows; ++i)
    add_tile(old, seen, i % tile_columns, i / tile_columns, tiles);
  const int away = tiles.shifted + tiles.lost;
  // One tile may stay: it has burned-in text, or is the middle of a zoom.
  Flow flow{.still = 3 * away <= tiles.textured,
            .gone = tiles.textured >= least_tiles && away >= tiles.textured - 1};
  if (!flow.gone) return flow;

  const auto most = [&](int sum) {
    return tiles.shifted > tiles.lost && std::abs(sum) >= together * tiles.shifted;
  };
  if (most(tiles.outward)) {
    flow.distance = 1;
    flow.outward = tiles.outward;
  } else if (const cv::Point2d way = displacement_between(before.luma, now.luma); cv::norm(way) > half_cell) {
    flow.distance = cv::norm(way);
    flow.right = way.x;
    flow.down = way.y;
  } else if (most(tiles.right) || most(tiles.down)) {
    flow.distance = 1;
    flow.right = tiles.right;
    flow.down = tiles.down;
  }
  return flow;
}

}  // namespace ocelli::view
