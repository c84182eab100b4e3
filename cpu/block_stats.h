#pragma once

#include <memory>

#include "cpu/mask.h"
#include "vision/frame.h"
#include "vision/result.h"

namespace ocelli::cpu {

// Equal to reference::take_block_stats().
std::shared_ptr<const BlockStats> take_block_stats(FrameView source, int factor, FrameView analysed,
                                                   const Mask& edges, const Mask& mask);

}  // namespace ocelli::cpu
