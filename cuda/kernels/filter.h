#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/filter_layout.h"
#include "cuda/kernels/work.h"

namespace ocelli::cuda {

struct FilterTask {
  // A block makes one tile. The wide paths' leave shared memory for margins of up to 31 pixels, and the
  // separable one's is tall because its first pass runs over the margins' rows too.
  static constexpr Size tile_of(FilterPath path) {
    if (path == FilterPath::wide_separable) return {32, 128};
    return path == FilterPath::wide ? Size{64, 64} : Size{256, 32};
  }

  Luma from;
  std::uint8_t* to = nullptr;      // laid out as `from`
  const float* weights = nullptr;  // FilterLayout's, in device memory
  FilterShape shape;

  constexpr int units() const {
    const Size tile = tile_of(shape.path);
    return ceil_div(from.size.width, tile.width) * ceil_div(from.size.height, tile.height);
  }
};

// Every task takes `path`, which is a direct one.
void filter_directly(FilterPath path, const Work<FilterTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
