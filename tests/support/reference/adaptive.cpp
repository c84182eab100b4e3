#include "tests/support/reference/adaptive.h"

namespace ocelli::reference {

BitPlane adaptive_mask(FrameView frame, const adaptive::Step& step, std::span<adaptive::Pixel> state) {
  const Size size = frame.layout.size;
  BitPlane mask(size);
  auto pixel = state.begin();
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* luma = frame.luma(y);
    for (int x = 0; x < size.width; ++x, ++pixel) {
      if (step.first) *pixel = adaptive::first_sight(luma[x]);
      if (adaptive::update(*pixel, luma[x], step)) mask.set(x, y);
    }
  }
  return mask;
}

}  // namespace ocelli::reference
