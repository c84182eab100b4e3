#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"

namespace ocelli::cuda {

// Two bit planes of one size.
struct IgnoreTask {
  std::uint32_t* mask = nullptr;
  const std::uint32_t* ignored = nullptr;
  int words = 0;

  constexpr int units() const { return ceil_div(words, warp_size); }
};

void clear_ignored(const Work<IgnoreTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
