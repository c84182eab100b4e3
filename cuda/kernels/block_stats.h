#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"
#include "vision/block_stats.h"

namespace ocelli::cuda {

struct BlockStatsTask {
  static constexpr int cell_threads = 4;

  Luma luma;
  const std::uint32_t* edges = nullptr;
  const std::uint32_t* mask = nullptr;
  const std::uint8_t* source_chroma = nullptr;  // null for gray
  int source_pitch_bytes = 0;
  int factor = 1;           // by which the source was shrunk
  BlockCell* to = nullptr;  // aligned to a whole cell

  static constexpr int units() { return BlockStats::cell_count * cell_threads / warp_size; }
};

void take_samples(const Work<BlockStatsTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
