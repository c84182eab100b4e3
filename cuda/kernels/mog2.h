#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/mog2_rule.h"
#include "cuda/kernels/work.h"

namespace ocelli::cuda {

struct Mog2Task {
  static constexpr int unit_words = 4;  // of the mask, that a warp makes
  // A count for each pixel of a warp, then each mode's weights, means and variances.
  static constexpr int unit_bytes = warp_size * unit_words * (1 + mog2::max_modes * sizeof(mog2::Mode));

  Luma luma;
  void* state = nullptr;          // state_bytes() of it, in any condition before the first frame
  std::uint32_t* mask = nullptr;  // every word is written
  mog2::Step step{};

  constexpr int words() const { return luma.words_per_row() * luma.size.height; }
  constexpr int units() const { return ceil_div(words(), unit_words); }
  constexpr std::size_t state_bytes() const { return std::size_t{unit_bytes} * units(); }
};

void update_mog2(const Work<Mog2Task>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
