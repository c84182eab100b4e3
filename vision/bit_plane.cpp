#include "vision/bit_plane.h"

#include <bit>

namespace ocelli {

int BitPlane::count() const {
  int total = 0;
  for (const std::uint32_t word : words_) total += std::popcount(word);
  return total;
}

Image BitPlane::to_image() const {
  Image image(FrameLayout{size_, PixelFormat::gray});
  for (int y = 0; y < size_.height; ++y) {
    std::uint8_t* out = image.view().luma(y);
    for (int x = 0; x < size_.width; ++x) out[x] = get(x, y) ? 255 : 0;
  }
  return image;
}

}  // namespace ocelli
