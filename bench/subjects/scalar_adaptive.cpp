#include "bench/subjects/scalar_adaptive.h"

namespace ocelli::bench {

void scalar_adaptive(FrameView frame, adaptive::Step step, std::span<adaptive::Pixel> state,
                     std::span<std::uint8_t> mask) {
  std::size_t i = 0;
  for (int y = 0; y < frame.layout.size.height; ++y) {
    const std::uint8_t* luma = frame.luma(y);
    for (int x = 0; x < frame.layout.size.width; ++x, ++i) {
      if (step.first) state[i] = adaptive::first_sight(luma[x]);
      mask[i] = adaptive::update(state[i], luma[x], step) ? 1 : 0;
    }
  }
}

}  // namespace ocelli::bench
