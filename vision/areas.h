#pragma once

#include <span>
#include <vector>

#include "vision/bit_plane.h"
#include "vision/settings.h"

namespace ocelli {

// By the even-odd rule. A point on a left or upper side is inside and one on a right or lower side is not, so
// polygons that share a side share no point.
bool contains(const Polygon& polygon, Point point);

// The pixels whose centres any of the polygons contains.
BitPlane rasterize(std::span<const Polygon> polygons, Size size);

// The pixels of one camera that are never foreground: those of its ignored and privacy areas.
class IgnoredPixels {
 public:
  // Draws them again if the areas differ from the last ones, and says whether they did.
  bool update(const AnalysisSettings& settings, Size size);
  // Empty while there is no area.
  const BitPlane& plane() const { return plane_; }

 private:
  std::vector<Polygon> ignore_;
  std::vector<Polygon> privacy_;
  BitPlane plane_;
};

}  // namespace ocelli
