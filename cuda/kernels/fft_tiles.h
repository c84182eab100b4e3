#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/filter.h"

namespace ocelli::cuda {

// Overlap-save convolution works on square tiles of one size, whatever the picture's, so that one plan serves
// every camera and the tiles of several go through it together. A kernel is real, so a complex sheet carries
// two tiles of a picture; another sheet carries its kernel.
struct FftSheets {
  // With a 63x63 kernel 57% of a tile is output. Larger tiles waste as much past the edges of a 1080p
  // picture.
  static constexpr int side = 256;
  // 16 MiB, which stays in the cache and takes a 1080p frame whole.
  static constexpr int capacity = 32;

  struct Sheet {
    int task = 0;
    int kernel_sheet = 0;  // itself, for a kernel
    int first_tile = 0;
  };

  float2* data = nullptr;
  int count = 0;
  Sheet sheets[capacity];
  FilterTask tasks[capacity / 2];

  static constexpr Size yield(const FilterShape& shape) {
    return {side + 1 - shape.columns, side + 1 - shape.rows};
  }
  static constexpr Size grid(const FilterTask& task) {
    return {ceil_div(task.from.size.width, yield(task.shape).width),
            ceil_div(task.from.size.height, yield(task.shape).height)};
  }
};

// Sheets past the count are cleared.
void gather_tiles(const FftSheets& group, cudaStream_t stream);
// Between the two transforms.
void multiply_spectra(const FftSheets& group, cudaStream_t stream);
void scatter_tiles(const FftSheets& group, cudaStream_t stream);

}  // namespace ocelli::cuda
