#pragma once

#include "cuda/kernels/work.h"
#include "cuda/runtime/check.h"

namespace ocelli::cuda {

inline constexpr unsigned all_lanes = 0xffffffff;

// Small blocks, so that a block's slowest warp holds up few others.
inline constexpr int block_warps = 4;
inline constexpr int block_threads = block_warps * warp_size;

struct Place {
  int task;
  int unit;  // within the task
};

template <typename Task>
__device__ Place locate(const Work<Task>& work, int unit) {
  // Cameras are mostly alike, and then the first guess is right.
  int task = min(static_cast<int>((unit + 0.5f) * __fdividef(work.count, work.units)), work.count - 1);
  int low = 0;
  int high = work.count - 1;
  while (true) {
    const int first = __ldg(work.first_unit + task);
    const int end = __ldg(work.first_unit + task + 1);
    if (unit >= first && unit < end) return {task, unit - first};
    if (unit < first) {
      high = task - 1;
    } else {
      low = task + 1;
    }
    task = (low + high) / 2;
  }
}

__device__ inline int lane() {
  return threadIdx.x % warp_size;
}

// This warp's unit. The last block may hold warps past the end.
__device__ inline int warp_unit() {
  return blockIdx.x * block_warps + threadIdx.x / warp_size;
}

template <typename Task, typename... Arguments>
void launch_warps(void (*kernel)(Work<Task>, Arguments...), const Work<Task>& work, cudaStream_t stream,
                  Arguments... arguments) {
  if (work.units == 0) return;
  kernel<<<ceil_div(work.units, block_warps), block_threads, 0, stream>>>(work, arguments...);
  check_launch();
}

// For kernels whose unit is a block.
template <typename Task>
void launch_blocks(void (*kernel)(Work<Task>), const Work<Task>& work, int threads, cudaStream_t stream) {
  if (work.units == 0) return;
  kernel<<<work.units, threads, 0, stream>>>(work);
  check_launch();
}

__device__ inline int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  for (int offset = warp_size / 2; offset > 0; offset /= 2)
    value += __shfl_xor_sync(all_lanes, value, offset);
  return value;
#endif
}

__device__ inline int byte_of(std::uint32_t word, int index) {
  const std::uint32_t byte = __byte_perm(word, 0, 0x4440 + index);
  __builtin_assume(byte <= 255);
  return byte;
}

}  // namespace ocelli::cuda
