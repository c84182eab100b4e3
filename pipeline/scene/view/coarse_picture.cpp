#include "pipeline/scene/view/coarse_picture.h"

#include <cmath>
#include <opencv2/core/hal/hal.hpp>

namespace ocelli::view {
namespace {

constexpr float least_colour = 1.5;  // compression alone leaves about 0.5

float colour_of(const BlockStats& block_stats) {
  int u = 0;
  int v = 0;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const PackedCell cell(block_stats.cells[i]);
    u += cell.u();
    v += cell.v();
  }
  u = (u + BlockStats::cell_count / 2) / BlockStats::cell_count;
  v = (v + BlockStats::cell_count / 2) / BlockStats::cell_count;
  int strayed = 0;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const PackedCell cell(block_stats.cells[i]);
    strayed += std::abs(cell.u() - u) + std::abs(cell.v() - v);
  }
  return static_cast<float>(strayed) / BlockStats::cell_count;
}

// Of what both show with `now` displaced by so many cells.
float share_kept_at(const Structure& known, const Structure& now, int across, int down) {
  float kept = 0;
  float whole = 0;
  const Box overlap{std::max(-across, 0), std::max(-down, 0), BlockStats::columns - std::abs(across),
                    BlockStats::rows - std::abs(down)};
  for_cells(overlap, [&](int cell) {
    kept += known.agreement(now, cell, cell_at(across, down));
    whole += known.agreement(known, cell);
  });
  return whole > 0 ? kept / whole : 0;
}

}  // namespace

CoarsePicture coarse_picture_of(const BlockStats& block_stats) {
  CoarsePicture coarse;
#pragma GCC ivdep
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const PackedCell cell(block_stats.cells[i]);
    coarse.luma[i] = static_cast<float>(cell.luma()) / BlockCell::luma_unit;
    coarse.detail[i] = static_cast<float>(cell.detail()) / BlockCell::detail_unit;
    coarse.edges[i] = static_cast<float>(cell.edges()) * (1.0F / BlockCell::whole_share);
  }
  coarse.colour = colour_of(block_stats);
  return coarse;
}

bool paler(float a, float b, float share) {
  return b >= least_colour && a <= share * b;
}

bool colour_changed(float a, float b, float share) {
  return paler(a, b, share) || paler(b, a, share);
}

Structure structure_of(const Grid& grid, float noise) {
  Structure slopes{};
#pragma GCC ivdep
  for (int i = BlockStats::columns; i < BlockStats::cell_count - BlockStats::columns; ++i) {
    slopes.x[i] = grid[i + 1] - grid[i - 1];
    slopes.y[i] = grid[i + BlockStats::columns] - grid[i - BlockStats::columns];
  }
  for (int row = 0; row < BlockStats::rows; ++row) {
    slopes.x[cell_at(0, row)] = slopes.x[cell_at(BlockStats::columns - 1, row)] = 0;
  }
  const auto length = [&](int i) { return std::abs(slopes.x[i]) + std::abs(slopes.y[i]); };
  Grid roots;
  for (int i = 0; i < BlockStats::cell_count; ++i) roots[i] = length(i);
  // std::sqrt() may set errno, which keeps a loop from using vectors.
  cv::hal::sqrt32f(roots.data(), roots.data(), BlockStats::cell_count);
  const float root = mean(roots);
  slopes.contrast = root * root;
  const float gentle = std::max(slopes.contrast, noise);
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const float scale = 1 / (length(i) + gentle);
    slopes.x[i] *= scale;
    slopes.y[i] *= scale;
  }
  return slopes;
}

float share_kept(const Structure& known, const Structure& now) {
  const float whole = sum_cells([&](int i) { return known.agreement(known, i); });
  return whole > 0 ? sum_cells([&](int i) { return known.agreement(now, i); }) / whole : 0;
}

// A slope spans two cells, so every other displacement is enough to find the neighbourhood of the best.
float share_kept_elsewhere(const Structure& known, const Structure& now) {
  float best = -1;
  Box around;
  const auto search = [&](Box displacements, int step) {
    for (int down = displacements.y; down < displacements.y + displacements.height; down += step) {
      for (int across = displacements.x; across < displacements.x + displacements.width; across += step) {
        if (std::abs(across) < 2 && std::abs(down) < 2) continue;
        const float kept = share_kept_at(known, now, across, down);
        if (kept > best) around = {across - 1, down - 1, 3, 3};
        best = std::max(best, kept);
      }
    }
  };
  search({-16, -8, 33, 17}, 2);
  search(around, 1);
  return best;
}

}  // namespace ocelli::view
