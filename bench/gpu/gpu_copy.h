#pragma once

#include "cuda/runtime/check.h"
#include "vision/frame.h"

namespace ocelli::bench {

// A FrameCopier for any memory. Its copy is complete on return, since the device's streams would not wait for
// it.
inline void gpu_copy(FrameView from, MutableFrameView to) {
  cuda::check(cudaMemcpy(to.data, from.data, from.layout.bytes(), cudaMemcpyDefault));
  cuda::check(cudaStreamSynchronize(nullptr));
}

}  // namespace ocelli::bench
