#include "tests/support/reference/morphology.h"

namespace ocelli::reference {
namespace {

// Gives `value` to every pixel that has it within `radius` steps of (dx, dy), either way.
BitPlane spread_along(const BitPlane& mask, bool value, int radius, int dx, int dy) {
  const Size size = mask.size();
  const auto holds = [&](int x, int y) {
    return x >= 0 && x < size.width && y >= 0 && y < size.height && mask.get(x, y) == value;
  };
  BitPlane out(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      bool found = false;
      for (int i = -radius; i <= radius && !found; ++i) found = holds(x + i * dx, y + i * dy);
      if (found == value) out.set(x, y);
    }
  }
  return out;
}

BitPlane spread(const BitPlane& mask, bool value, int radius) {
  if (radius == 0) return mask;
  return spread_along(spread_along(mask, value, radius, 1, 0), value, radius, 0, 1);
}

}  // namespace

BitPlane clean(const BitPlane& mask, const MorphologySettings& settings) {
  const BitPlane opened = spread(spread(mask, false, settings.open_radius), true, settings.open_radius);
  return spread(spread(opened, true, settings.close_radius), false, settings.close_radius);
}

}  // namespace ocelli::reference
