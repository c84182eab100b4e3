#pragma once

#include <span>

#include "cuda/nvdec/session_pool.h"
#include "vision/frame_ring.h"

namespace ocelli::cuda {

// NVIDIA does not document sharing a decoder, and a driver that cannot do it gives wrong pictures and no
// error. This fills a shared session with copies of `sample`, each at another point in it, and compares every
// picture with a private decoder's. Throws `unsupported`, with the reason, unless all are the same.
void check_sharing(SessionPool& pool, std::span<const AccessUnit> sample, FrameRing& device_ring);

}  // namespace ocelli::cuda
