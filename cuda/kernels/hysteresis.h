#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/planes.h"

namespace ocelli::cuda {

// Adds to `strong` every pixel of `weak` that is 8-connected to it, and counts the edge pixels. `weak` is
// used up.
void follow_edges(const Work<PlaneTask>& work, std::uint32_t* weak, std::uint32_t* strong,
                  const RunForest& forest, FrameCounts* counts, cudaStream_t stream);

}  // namespace ocelli::cuda
