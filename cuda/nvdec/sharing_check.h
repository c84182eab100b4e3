#pragma once

#include <span>
#include <vector>

#include "cuda/nvdec/session_pool.h"
#include "vision/frame_ring.h"

namespace ocelli::cuda {

// NVIDIA does not document sharing a decoder, and a driver that cannot do it gives wrong pictures and no
// error. This fills a shared session with `clips`, over and over and each at another point in it, and
// compares every picture with a private decoder's. Throws `unsupported`, with the reason, unless all are the
// same.
void check_sharing(SessionPool& pool, std::span<const std::vector<AccessUnit>> clips, FrameRing& device_ring);

}  // namespace ocelli::cuda
