#include "tests/support/reference/blobs.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ocelli::reference {
namespace {

Box including(Box box, int x, int y) {
  const int left = std::min(box.x, x);
  const int top = std::min(box.y, y);
  return {left, top, std::max(box.x + box.width, x + 1) - left, std::max(box.y + box.height, y + 1) - top};
}

Blob flood(const BitPlane& mask, BitPlane& seen, int first_x, int first_y) {
  const Size size = mask.size();
  Blob blob{{first_x, first_y, 1, 1}, 0};
  std::vector<std::pair<int, int>> pending{{first_x, first_y}};
  seen.set(first_x, first_y);
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    blob = {including(blob.box, x, y), blob.pixels + 1};
    for (int near_y = std::max(y - 1, 0); near_y <= std::min(y + 1, size.height - 1); ++near_y) {
      for (int near_x = std::max(x - 1, 0); near_x <= std::min(x + 1, size.width - 1); ++near_x) {
        if (!mask.get(near_x, near_y) || seen.get(near_x, near_y)) continue;
        seen.set(near_x, near_y);
        pending.emplace_back(near_x, near_y);
      }
    }
  }
  return blob;
}

}  // namespace

std::vector<Blob> blobs(const BitPlane& mask, int min_pixels) {
  std::vector<Blob> found;
  BitPlane seen(mask.size());
  for (int y = 0; y < mask.size().height; ++y) {
    for (int x = 0; x < mask.size().width; ++x) {
      if (!mask.get(x, y) || seen.get(x, y)) continue;
      if (const Blob blob = flood(mask, seen, x, y); blob.pixels >= min_pixels) found.push_back(blob);
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &Blob::pixels);
  return found;
}

}  // namespace ocelli::reference
