#pragma once

#include "cuda/kernels/planes.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {

__device__ inline std::uint32_t widen(std::uint32_t bits) {
  return bits | bits << 1 | bits >> 1;
}

// The words of a plane that this thread takes. Lanes past the plane's end get no rows.
struct Patch {
  static constexpr int max_rows = PlaneTask::patch_rows;

  int frame;
  PlaneTask task;
  int column;
  int top;
  int rows;

  __device__ explicit Patch(const Work<PlaneTask>& work) {
    const Place place = locate(work, warp_unit());
    frame = place.task;
    task = work.tasks[frame];
    const int index = place.unit * warp_size + lane();
    column = index % task.words_per_row();
    top = index / task.words_per_row() * max_rows;
    rows = max(min(task.size.height - top, max_rows), 0);
  }

  __device__ std::uint32_t word(int row) const {
    return task.first_word + (top + row) * task.words_per_row() + column;
  }

  __device__ void load(const std::uint32_t* plane, std::uint32_t (&bits)[max_rows]) const {
#pragma unroll
    for (int row = 0; row < max_rows; ++row) bits[row] = row < rows ? plane[word(row)] : 0;
  }

  // Adds the warp's set bits to a count. The whole warp calls it.
  __device__ static void count(const std::uint32_t (&bits)[max_rows], int* total) {
    int set = 0;
#pragma unroll
    for (int row = 0; row < max_rows; ++row) set += __popc(bits[row]);
    set = warp_sum(set);
    if (lane() == 0 && set > 0) atomicAdd(total, set);
  }
};

}  // namespace ocelli::cuda
