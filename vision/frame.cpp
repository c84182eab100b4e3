#include "vision/frame.h"

#include <algorithm>

namespace ocelli {

void copy_frame(FrameView from, MutableFrameView to) {
  std::copy_n(from.data, from.layout.bytes(), to.data);
}

bool same_pixels(FrameView a, FrameView b) {
  if (a.layout != b.layout) return false;
  const Size luma = a.layout.size;
  const Size chroma = a.layout.chroma_size();
  for (int y = 0; y < luma.height; ++y) {
    if (!std::equal(a.luma(y), a.luma(y) + luma.width, b.luma(y))) return false;
  }
  for (int y = 0; y < chroma.height; ++y) {
    if (!std::equal(a.chroma(y), a.chroma(y) + 2 * chroma.width, b.chroma(y))) return false;
  }
  return true;
}

}  // namespace ocelli
