#pragma once

#include <span>
#include <vector>

#include "cuda/runtime/memory.h"
#include "vision/device.h"

namespace ocelli::cuda {

struct CorrelationResult {
  std::vector<CorrelatedPair> pairs;
  Seconds kernel_time{};
};

// `rounds` above 1 repeats the kernels back to back, to time them without the host's launches.
// Analyzer::correlate(), on a stream of its own so that no batch waits for it. Any thread may call it.
CorrelationResult correlate_all(std::span<const std::uint8_t> thumbnails, float min_correlation,
                                const MemoryPool& pool, int multiprocessors, int rounds);

}  // namespace ocelli::cuda
