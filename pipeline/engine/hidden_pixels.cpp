#include "pipeline/engine/hidden_pixels.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "vision/areas.h"

namespace ocelli {
namespace {

// A sample of colour serves two by two pixels, and pictures blank those in an area and their neighbours.
BitPlane draw(std::span<const Polygon> areas, Size size) {
  BitPlane plane = rasterize(areas, size);
  const BitPlane colour = rasterize(areas, FrameLayout{size}.chroma_size());
  const auto pixels_around = [](int sample, int side) {
    return std::pair(std::max(0, 2 * sample - 2), std::min(side, 2 * sample + 4));
  };
  for (int y = 0; y < colour.size().height; ++y) {
    BitPlane row({size.width, 1});
    int drawn = 0;
    for (int x = 0; x < colour.size().width; ++x) {
      if (!colour.get(x, y)) continue;
      const auto [left, right] = pixels_around(x, size.width);
      for (drawn = std::max(drawn, left); drawn < right; ++drawn) row.set(drawn, 0);
    }
    const auto [top, bottom] = pixels_around(y, size.height);
    for (int to = top; to < bottom && drawn > 0; ++to) {
      const std::span words = row.words();
      std::transform(words.begin(), words.end(), plane.row(to), plane.row(to), std::bit_or{});
    }
  }
  return plane;
}

}  // namespace

std::shared_ptr<const BitPlane> HiddenPixels::of(const AnalysisSettings& settings, Size source) {
  std::vector<Polygon> areas = settings.privacy;
  areas.insert(areas.end(), settings.ignore.begin(), settings.ignore.end());
  if (areas != areas_ || (plane_ && plane_->size() != source)) {
    areas_ = std::move(areas);
    plane_ = areas_.empty() ? nullptr : std::make_shared<const BitPlane>(draw(areas_, source));
  }
  return plane_;
}

}  // namespace ocelli
