#pragma once

#include <vector>

#include "vision/bit_plane.h"
#include "vision/result.h"

namespace ocelli::reference {

// Every blob of at least `min_pixels`, however many, in the order of FrameResult::blobs.
std::vector<Blob> blobs(const BitPlane& mask, int min_pixels);

}  // namespace ocelli::reference
