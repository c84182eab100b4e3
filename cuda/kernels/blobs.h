#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/planes.h"

namespace ocelli::cuda {

// A run's pixels and bounds, and at a root its whole set's. A set's top is its root's row.
struct alignas(16) Extent {
  int pixels;
  int left;
  int right;
  int bottom;
};

struct BlobScratch {
  RunForest forest;
  Extent* extents = nullptr;       // one for each node of the forest
  std::uint32_t* roots = nullptr;  // likewise
};

// Counts the foreground pixels and blobs of each frame, and writes its largest, in FrameResult's order, to
// its max_blobs places in `blobs`.
void find_blobs(const Work<PlaneTask>& work, const std::uint32_t* mask, const BlobScratch& scratch,
                FrameCounts* counts, PackedBlob* blobs, cudaStream_t stream);

}  // namespace ocelli::cuda
