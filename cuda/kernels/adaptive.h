#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"
#include "vision/adaptive_rule.h"

namespace ocelli::cuda {

struct AdaptiveTask {
  static constexpr int thread_pixels = 16;

  Luma luma;
  void* state = nullptr;          // state_bytes() of it, in any condition before the first frame
  std::uint32_t* mask = nullptr;  // every word is written
  adaptive::Step step{};

  constexpr int threads_per_row() const { return ceil_div(luma.size.width, thread_pixels); }
  constexpr int units() const { return ceil_div(threads_per_row() * luma.size.height, warp_size); }
  constexpr std::size_t state_bytes() const {
    return sizeof(adaptive::Pixel) * thread_pixels * warp_size * units();
  }
};

void update_adaptive(const Work<AdaptiveTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
