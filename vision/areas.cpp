#include "vision/areas.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Calls `visit` with the x of each side that the horizontal line at `y` crosses.
template <typename Visit>
void for_each_crossing(const Polygon& polygon, double y, Visit visit) {
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const auto [upper, lower] =
        std::ranges::minmax(polygon[i], polygon[(i + 1) % polygon.size()], {}, &Point::y);
    if (upper.y <= y && y < lower.y)
      visit(upper.x + (y - upper.y) / (lower.y - upper.y) * (lower.x - upper.x));
  }
}

// Sets the bits from `begin` up to `end`.
void fill(std::uint32_t* row, int begin, int end) {
  while (begin < end) {
    const int bit = begin % BitPlane::word_bits;
    const int count = std::min(end - begin, BitPlane::word_bits - bit);
    row[begin / BitPlane::word_bits] |= ~0U >> (BitPlane::word_bits - count) << bit;
    begin += count;
  }
}

void draw(std::span<const Polygon> polygons, BitPlane& plane) {
  const auto [width, height] = plane.size();
  std::vector<int> columns;  // of the first pixel past each crossing
  for (const Polygon& polygon : polygons) {
    for (int y = 0; y < height; ++y) {
      columns.clear();
      for_each_crossing(polygon, (y + 0.5) / height, [&, side = width](double x) {
        columns.push_back(static_cast<int>(std::ceil(std::clamp(x, 0.0, 1.0) * side - 0.5)));
      });
      std::ranges::sort(columns);
      for (std::size_t i = 0; i < columns.size(); i += 2) fill(plane.row(y), columns[i], columns[i + 1]);
    }
  }
}

}  // namespace

bool contains(const Polygon& polygon, Point point) {
  bool inside = false;
  for_each_crossing(polygon, point.y, [&](double x) { inside ^= x <= point.x; });
  return inside;
}

BitPlane rasterize(std::span<const Polygon> polygons, Size size) {
  BitPlane plane(size);
  draw(polygons, plane);
  return plane;
}

bool IgnoredPixels::update(const AnalysisSettings& settings, Size size) {
  if (settings.ignore == ignore_ && settings.privacy == privacy_) return false;
  ignore_ = settings.ignore;
  privacy_ = settings.privacy;
  plane_ = ignore_.empty() && privacy_.empty() ? BitPlane() : BitPlane(size);
  draw(ignore_, plane_);
  draw(privacy_, plane_);
  return true;
}

}  // namespace ocelli
