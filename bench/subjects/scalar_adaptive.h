#pragma once

#include <cstdint>
#include <span>

#include "vision/adaptive_rule.h"
#include "vision/frame.h"

namespace ocelli::bench {

// The loop that anyone would write first: optimised, but compiled with vectorisation off. The mask has a byte
// for each pixel, which spares it the packing of bits.
void scalar_adaptive(FrameView frame, adaptive::Step step, std::span<adaptive::Pixel> state,
                     std::span<std::uint8_t> mask);

}  // namespace ocelli::bench
