#pragma once

#include <cuda_runtime_api.h>

#include "vision/analyzer.h"

namespace ocelli::cuda {

// All pairs of thumbnails, in square tiles of pairs on and above the diagonal.
struct Correlation {
  static constexpr int tile_side = 128;
  static constexpr int picture_bytes = thumbnail_layout.bytes();

  int count = 0;
  int splits =
      1;  // parts of each picture that separate blocks multiply, where tiles are too few to fill the GPU
  const std::uint8_t* pictures = nullptr;
  int* products = nullptr;  // product_count() of them

  constexpr int tiles_per_side() const { return ceil_div(count, tile_side); }
  constexpr int tiles() const { return tiles_per_side() * (tiles_per_side() + 1) / 2; }
  constexpr std::size_t product_count() const {
    return std::size_t{tile_side} * tile_side * tiles() * splits;
  }
  static int best_splits(int tiles, int multiprocessors);
};

void sum_products(const Correlation& job, cudaStream_t stream);

// Counts the pairs that reach `min_correlation` into `found`, which starts at zero, and writes as many as
// there is room for, in no order.
void find_pairs(const Correlation& job, float min_correlation, CorrelatedPair* pairs, unsigned room,
                unsigned* found, cudaStream_t stream);

}  // namespace ocelli::cuda
