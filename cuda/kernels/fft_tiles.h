#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/filter.h"

namespace ocelli::cuda {

// Overlap-save convolution works on square tiles of one size, whatever the picture's, so that a few plans
// made once serve every camera. The kernel is real, so each complex sheet carries two tiles; sheet 0 carries
// the kernel.
struct FftSheets {
  // With a 63x63 kernel 57% of a tile is output. Larger tiles waste as much past the edges of a 1080p
  // picture.
  static constexpr int side = 256;

  float2* data = nullptr;
  int count = 0;
  int first_tile = 0;  // of the picture, carried by sheet 1

  static constexpr Size yield(const FilterShape& shape) {
    return {side + 1 - shape.columns, side + 1 - shape.rows};
  }
  static constexpr Size grid(const FilterTask& task) {
    return {ceil_div(task.from.size.width, yield(task.shape).width),
            ceil_div(task.from.size.height, yield(task.shape).height)};
  }
};

void gather_tiles(const FilterTask& task, const FftSheets& sheets, cudaStream_t stream);
// Between the two transforms.
void multiply_spectra(const FftSheets& sheets, cudaStream_t stream);
void scatter_tiles(const FilterTask& task, const FftSheets& sheets, cudaStream_t stream);

}  // namespace ocelli::cuda
