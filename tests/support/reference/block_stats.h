#pragma once

#include "vision/bit_plane.h"
#include "vision/block_stats.h"
#include "vision/frame.h"

namespace ocelli::reference {

// `analysed` is `source` shrunk by `factor` and filtered; only its luma is read. The planes have its size.
BlockStats take_block_stats(FrameView source, int factor, FrameView analysed, const BitPlane& edges,
                            const BitPlane& mask);

}  // namespace ocelli::reference
