#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"

namespace ocelli::cuda {

// Canny up to hysteresis: the ridges of the gradient, as two bit planes of which every word is written.
struct RidgeTask {
  static constexpr int thread_pixels = 16;
  // A strip costs three rows more than it yields; longer ones would leave a small batch too few threads.
  static constexpr int max_strip_rows = 40;

  Luma luma;
  std::uint32_t* weak = nullptr;    // ridges above `low`
  std::uint32_t* strong = nullptr;  // those of them above `high`
  int low = 0;                      // squared for the L2 gradient
  int high = 0;

  constexpr int threads_per_row() const {
    return luma.words_per_row() * (BitPlane::word_bits / thread_pixels);
  }
  constexpr int units() const {
    return ceil_div(threads_per_row() * ceil_div(luma.size.height, max_strip_rows), warp_size);
  }
  // As many strips as the warps have lanes for.
  constexpr int strip_rows() const {
    return ceil_div(luma.size.height, units() * warp_size / threads_per_row());
  }
};

void find_ridges_l1(const Work<RidgeTask>& work, cudaStream_t stream);
void find_ridges_l2(const Work<RidgeTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
