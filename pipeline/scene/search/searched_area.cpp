#include "pipeline/scene/search/searched_area.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "vision/areas.h"

namespace ocelli::search {
namespace {

constexpr int corners_across = fine_side + 1;

int unit_at(double share) {
  return std::clamp(static_cast<int>(share * fine_side), 0, fine_side - 1);
}

void set(Cells& cells, int x, int y) {
  cells[y / units_per_cell] |= 1U << x / units_per_cell;
}

bool get(const Cells& cells, int x, int y) {
  return (cells[y / units_per_cell] >> x / units_per_cell & 1U) != 0;
}

// The units whose centres the polygons hold, and those that their sides pass through, so that none is too
// thin to count. A side that runs between two units adds neither.
BitPlane units_of(std::span<const Polygon> polygons) {
  constexpr int samples = 4 * fine_side;
  const auto between = [](double share) {
    return std::abs(share * fine_side - std::round(share * fine_side)) < 1e-9;
  };
  BitPlane units = rasterize(polygons, {fine_side, fine_side});
  for (const Polygon& polygon : polygons) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Point from = polygon[i];
      const Point to = polygon[(i + 1) % polygon.size()];
      for (int sample = 0; sample <= samples; ++sample) {
        const double x = std::lerp(from.x, to.x, 1.0 * sample / samples);
        const double y = std::lerp(from.y, to.y, 1.0 * sample / samples);
        if (!between(x) && !between(y)) units.set(unit_at(x), unit_at(y));
      }
    }
  }
  return units;
}

}  // namespace

SearchedArea::SearchedArea(const Polygon& region, std::span<const Polygon> privacy)
    : sums_(std::size_t{corners_across} * corners_across) {
  const BitPlane covered = units_of(privacy);
  for (int y = 0; y < fine_side; ++y) {
    for (int x = 0; x < fine_side; ++x) {
      if (covered.get(x, y)) set(hidden_, x, y);
    }
  }
  const BitPlane wanted = units_of({&region, 1});
  for (int y = 0; y < fine_side; ++y) {
    for (int x = 0, in_row = 0; x < fine_side; ++x) {
      if ((region.empty() || wanted.get(x, y)) && !get(hidden_, x, y)) {
        set(cells_, x, y);
        ++in_row;
      }
      sums_[(y + 1) * corners_across + x + 1] = sums_[y * corners_across + x + 1] + in_row;
    }
  }
  for (const std::uint32_t row : cells_) cell_count_ += std::popcount(row);
}

double SearchedArea::share(const Cells& cells) const {
  int count = 0;
  for (int row = 0; row < grid_side; ++row) {
    if (const std::uint32_t both = cells[row] & cells_[row]) count += std::popcount(both);
  }
  return count == 0 ? 0 : 1.0 * count / cell_count_;
}

bool SearchedArea::meets(FineBox box) const {
  const auto in_columns = [&](int above) {
    return sums_[above * corners_across + box.right + 1] - sums_[above * corners_across + box.left];
  };
  return in_columns(box.bottom + 1) > in_columns(box.top);
}

bool SearchedArea::hides(Point point) const {
  return get(hidden_, unit_at(point.x), unit_at(point.y));
}

}  // namespace ocelli::search
