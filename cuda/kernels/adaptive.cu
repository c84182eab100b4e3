// A thread learns 16 neighbouring pixels. Their state is four 16-byte pieces, interleaved by lane, so that
// each load and store of a warp covers 512 bytes in a row. Memory bounds it: 9 1/8 bytes a pixel.

#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int pieces = AdaptiveTask::thread_pixels / 4;

__device__ std::uint32_t learn(std::uint32_t& state, int luma, const adaptive::Step& step) {
  auto pixel =
      step.first ? adaptive::first_sight(luma)
                 : adaptive::Pixel{static_cast<std::int16_t>(state), static_cast<std::int16_t>(state >> 16)};
  const bool foreground = adaptive::update(pixel, luma, step);
  state = __byte_perm(pixel.mean, pixel.threshold, 0x5410);
  return foreground;
}

__global__ void __launch_bounds__(block_threads) adaptive_kernel(Work<AdaptiveTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const AdaptiveTask task = work.tasks[place.task];
  const int index = place.unit * warp_size + lane();
  const int y = index / task.threads_per_row();
  const int x = index % task.threads_per_row() * AdaptiveTask::thread_pixels;
  if (y >= task.luma.size.height) return;

  std::uint32_t bits = 0;
  if (const int inside = task.luma.size.width - x; inside > 0) {
    // The state streams past the cache: it is not needed again until the camera's next frame.
    uint4* state = static_cast<uint4*>(task.state) + place.unit * pieces * warp_size + lane();
    const uint4 bytes = __ldg(reinterpret_cast<const uint4*>(task.luma.row(y) + x));
    const std::uint32_t luma[pieces] = {bytes.x, bytes.y, bytes.z, bytes.w};
    uint4 piece[pieces];
#pragma unroll
    for (int i = 0; i < pieces; ++i) piece[i] = task.step.first ? uint4{} : __ldcs(state + i * warp_size);
#pragma unroll
    for (int i = 0; i < pieces; ++i) {
      bits |= learn(piece[i].x, byte_of(luma[i], 0), task.step) << (4 * i);
      bits |= learn(piece[i].y, byte_of(luma[i], 1), task.step) << (4 * i + 1);
      bits |= learn(piece[i].z, byte_of(luma[i], 2), task.step) << (4 * i + 2);
      bits |= learn(piece[i].w, byte_of(luma[i], 3), task.step) << (4 * i + 3);
      __stcs(state + i * warp_size, piece[i]);
    }
    bits &= (1U << min(inside, AdaptiveTask::thread_pixels)) - 1;
  }
  reinterpret_cast<std::uint16_t*>(task.mask)[index] = bits;
}

}  // namespace

void update_adaptive(const Work<AdaptiveTask>& work, cudaStream_t stream) {
  launch_warps(adaptive_kernel, work, stream);
}

}  // namespace ocelli::cuda
