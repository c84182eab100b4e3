#include "tests/support/reference/shrink.h"

#include <algorithm>

#include "vision/result.h"

namespace ocelli::reference {
namespace {

template <typename Sample>
std::uint8_t mean(Box box, const Sample& sample) {
  std::int64_t sum = 0;
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) sum += sample(x, y);
  }
  const std::int64_t count = Size{box.width, box.height}.pixels();
  return static_cast<std::uint8_t>((sum + count / 2) / count);
}

std::uint8_t luma_mean(FrameView source, Box box) {
  return mean(box, [&](int x, int y) { return source.luma(y)[x]; });
}

std::uint8_t chroma_mean(FrameView source, Box box, int channel) {
  const Size plane = source.layout.chroma_size();
  return mean(box, [&](int x, int y) {
    return source.chroma(std::min(y, plane.height - 1))[2 * std::min(x, plane.width - 1) + channel];
  });
}

}  // namespace

Image shrink(FrameView source, int factor) {
  const Size size{source.layout.size.width / factor, source.layout.size.height / factor};
  Image image(FrameLayout{size, source.layout.format});
  const MutableFrameView out = image.view();
  const auto square = [&](int x, int y) { return Box{x * factor, y * factor, factor, factor}; };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) out.luma(y)[x] = luma_mean(source, square(x, y));
  }
  const Size chroma = out.layout.chroma_size();
  for (int y = 0; y < chroma.height; ++y) {
    for (int x = 0; x < 2 * chroma.width; ++x)
      out.chroma(y)[x] = chroma_mean(source, square(x / 2, y), x % 2);
  }
  return image;
}

Image thumbnail(FrameView source) {
  const Size from = source.layout.size;
  const Size to = thumbnail_layout.size;
  Image image(thumbnail_layout);
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) {
      const int left = x * from.width / to.width;
      const int top = y * from.height / to.height;
      const int width = std::max((x + 1) * from.width / to.width - left, 1);
      const int height = std::max((y + 1) * from.height / to.height - top, 1);
      image.view().luma(y)[x] = luma_mean(source, {left, top, width, height});
    }
  }
  return image;
}

}  // namespace ocelli::reference
