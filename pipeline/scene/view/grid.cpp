#include "pipeline/scene/view/grid.h"

#include <cmath>

#include "vision/areas.h"

namespace ocelli::view {
namespace {

float covariance(const Grid& a, const Grid& b) {
  const float mean_a = mean(a);
  const float mean_b = mean(b);
  return mean_cells([&](int i) { return (a[i] - mean_a) * (b[i] - mean_b); });
}

Box clipped(int left, int top, int right, int bottom) {
  left = std::max(left, 0);
  top = std::max(top, 0);
  return {left, top, std::min(right, BlockStats::columns) - left, std::min(bottom, BlockStats::rows) - top};
}

}  // namespace

float mean(const Grid& grid) {
  return mean_cells([&](int i) { return grid[i]; });
}

float deviation(const Grid& grid) {
  return std::sqrt(covariance(grid, grid));
}

float correlation(const Grid& a, const Grid& b) {
  const float scale = deviation(a) * deviation(b);
  return scale > 0 ? covariance(a, b) / scale : 0;
}

void approach(Grid& grid, const Grid& target, float rate) {
#pragma GCC ivdep
  for (int i = 0; i < BlockStats::cell_count; ++i) grid[i] = approached(grid[i], target[i], rate);
}

Box cells_of(Box box, Size analysis) {
  return clipped(box.x * BlockStats::columns / analysis.width, box.y * BlockStats::rows / analysis.height,
                 ceil_div((box.x + box.width) * BlockStats::columns, analysis.width),
                 ceil_div((box.y + box.height) * BlockStats::rows, analysis.height));
}

CellSet cells_of(std::span<const Polygon> polygons) {
  constexpr int samples = 8;  // along each side of a cell
  CellSet cells;
  if (polygons.empty()) return cells;
  const BitPlane inside = rasterize(polygons, {BlockStats::columns * samples, BlockStats::rows * samples});
  for (int y = 0; y < inside.size().height; ++y) {
    for (int x = 0; x < inside.size().width; ++x) {
      if (inside.get(x, y)) cells.set(cell_at(x / samples, y / samples));
    }
  }
  return cells;
}

Box widened(Box cells, int margin) {
  return clipped(cells.x - margin, cells.y - margin, cells.x + cells.width + margin,
                 cells.y + cells.height + margin);
}

}  // namespace ocelli::view
