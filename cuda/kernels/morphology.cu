// Opening and closing with squares, as three passes: the two dilations in the middle are one of both radii,
// and an erosion is a dilation of the clear pixels. A thread makes one patch, 32 pixels an operation, from
// planes that stay in the cache.

#include "cuda/kernels/morphology.h"
#include "cuda/kernels/patch.cuh"

namespace ocelli::cuda {
namespace {

enum class Pass { erode_to_open, dilate, erode_to_close };

template <Pass pass>
__global__ void __launch_bounds__(block_threads)
    morphology_kernel(Work<PlaneTask> work, std::uint32_t* __restrict__ from,
                      std::uint32_t* __restrict__ to) {
  if (warp_unit() >= work.units) return;
  const Patch patch(work);
  if (patch.rows == 0) return;
  const PlaneTask& task = patch.task;
  const int radius = (pass == Pass::erode_to_close ? 0 : task.open_radius) +
                     (pass == Pass::erode_to_open ? 0 : task.close_radius);
  constexpr std::uint32_t flip = pass == Pass::dilate ? 0 : ~0U;

  // The bits of a word that lie in the picture.
  const auto inside = [&](int column) {
    const int pixels = task.size.width - column * BitPlane::word_bits;
    return column < 0 || pixels <= 0 ? 0 : ~0U >> max(BitPlane::word_bits - pixels, 0);
  };
  const std::uint32_t in_left = inside(patch.column - 1);
  const std::uint32_t in_own = inside(patch.column);
  const std::uint32_t in_right = inside(patch.column + 1);

  std::uint32_t result[Patch::max_rows] = {};
  const int end = min(patch.rows + radius, task.size.height - patch.top);
#pragma unroll 4
  for (int row = max(-radius, -patch.top); row < end; ++row) {
    const std::uint32_t* word = from + patch.word(row);
    const std::uint32_t left = in_left != 0 ? __ldg(word - 1) ^ flip : 0;
    const std::uint32_t own = (__ldg(word) ^ flip) & in_own;
    const std::uint32_t right = in_right != 0 ? (__ldg(word + 1) ^ flip) & in_right : 0;
    std::uint32_t spread = own;
    if ((left | own | right) != 0 && own != ~0U) {
#pragma unroll 1
      for (int step = 1; step <= radius; ++step) {
        spread |= __funnelshift_l(left, own, step) | __funnelshift_r(own, right, step);
      }
    }
#pragma unroll
    for (int i = 0; i < Patch::max_rows; ++i) {
      if (static_cast<unsigned>(row + radius - i) <= static_cast<unsigned>(2 * radius)) result[i] |= spread;
    }
  }
#pragma unroll
  for (int i = 0; i < Patch::max_rows; ++i) {
    if (i < patch.rows) to[patch.word(i)] = (result[i] ^ flip) & in_own;
  }
}

}  // namespace

void open_and_close(const Work<PlaneTask>& work, std::uint32_t* raw, std::uint32_t* clean,
                    cudaStream_t stream) {
  launch_warps(morphology_kernel<Pass::erode_to_open>, work, stream, raw, clean);
  launch_warps(morphology_kernel<Pass::dilate>, work, stream, clean, raw);
  launch_warps(morphology_kernel<Pass::erode_to_close>, work, stream, raw, clean);
}

}  // namespace ocelli::cuda
