#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"

namespace ocelli::cuda {

// One plane of one frame. Sizes count samples of `channels` interleaved bytes.
struct ShrinkTask {
  // A thread's, on the fast path.
  static constexpr int wide_outputs = 8;
  static constexpr int wide_rows = 4;

  const std::uint8_t* from = nullptr;
  std::uint8_t* to = nullptr;
  Size from_size;
  Size to_size;
  int from_pitch_bytes = 0;
  int to_pitch_bytes = 0;
  int factor = 1;
  int channels = 1;

  // At the factors that bring 720p to 4K under the default size, unless a box reaches past the plane, as
  // those of an odd picture's chroma can.
  constexpr bool wide() const {
    return factor <= 4 && to_size.width * factor <= from_size.width &&
           to_size.height * factor <= from_size.height;
  }
  constexpr int threads_per_row() const {
    return ceil_div(to_size.width * channels, wide() ? int{wide_outputs} : 1);
  }
  constexpr int thread_rows() const { return wide() ? int{wide_rows} : 1; }
  constexpr int units() const {
    return ceil_div(threads_per_row() * ceil_div(to_size.height, thread_rows()), warp_size);
  }
};

void shrink(const Work<ShrinkTask>& work, cudaStream_t stream);

// Writes a picture of thumbnail_layout.
struct ThumbnailTask {
  Luma from;
  std::uint8_t* to = nullptr;

  static int units();
};

void make_thumbnails(const Work<ThumbnailTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda
