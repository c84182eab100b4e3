#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/filter_layout.h"
#include "cuda/kernels/work.h"

namespace ocelli::cuda {

struct FilterTask {
  // A block makes one tile. The wide paths' is narrower, to leave shared memory for margins of up to 31
  // pixels.
  static constexpr int tile_height = 64;
  static constexpr int tile_width = 128;
  static constexpr int wide_tile_width = 64;

  Luma from;
  std::uint8_t* to = nullptr;      // laid out as `from`
  const float* weights = nullptr;  // FilterLayout's, in device memory
  FilterShape shape;

  constexpr int tiles_per_row() const {
    return ceil_div(from.size.width, shape.path >= FilterPath::wide ? int{wide_tile_width} : int{tile_width});
  }
  constexpr int units() const { return tiles_per_row() * ceil_div(from.size.height, tile_height); }
};

// Every task takes `path`, which is a direct one.
void filter_directly(FilterPath path, const Work<FilterTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
