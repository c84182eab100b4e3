// A thread learns 16 neighbouring pixels. Their state is four 16-byte pieces, interleaved by lane, so that
// each load and store of a warp covers 512 bytes in a row. Memory bounds it: 9 1/8 bytes a pixel.

#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

static_assert(AdaptiveTask::thread_pixels == FrameLayout::row_alignment, "threads take the frame in one run");
constexpr int pieces = AdaptiveTask::thread_pixels / 4;

__device__ std::uint32_t pack(adaptive::Pixel pixel) {
  return static_cast<std::uint16_t>(pixel.mean) | std::uint32_t{static_cast<std::uint16_t>(pixel.threshold)}
                                                      << 16;
}

__device__ bool learn(std::uint32_t& state, int luma, const adaptive::Step& step) {
  // Neither is ever negative, and saying so spares the compiler from extending signs.
  adaptive::Pixel pixel{static_cast<std::int16_t>(state & INT16_MAX), static_cast<std::int16_t>(state >> 16)};
  const bool foreground = adaptive::update(pixel, luma, step);
  state = pack(pixel);
  return foreground;
}

__device__ uint4 first_sight(std::uint32_t luma) {
  const auto of = [&](int i) { return pack(adaptive::first_sight(byte_of(luma, i))); };
  return {of(0), of(1), of(2), of(3)};
}

__global__ void __launch_bounds__(block_threads) adaptive_kernel(Work<AdaptiveTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const AdaptiveTask task = work.tasks[place.task];
  const int index = place.unit * warp_size + lane();
  if (index >= task.threads_per_row() * task.luma.size.height) return;

  // The state streams past the cache: it is not needed again until the camera's next frame.
  uint4* state = static_cast<uint4*>(task.state) + place.unit * pieces * warp_size + lane();
  const uint4 bytes = __ldg(reinterpret_cast<const uint4*>(task.luma.data) + index);
  const std::uint32_t luma[pieces] = {bytes.x, bytes.y, bytes.z, bytes.w};
  if (task.step.first) {
#pragma unroll
    for (int i = 0; i < pieces; ++i) __stcs(state + i * warp_size, first_sight(luma[i]));
  }
  uint4 piece[pieces];
#pragma unroll
  for (int i = 0; i < pieces; ++i) piece[i] = __ldcs(state + i * warp_size);

  std::uint32_t bits = 0;
#pragma unroll
  for (int i = 0; i < pieces; ++i) {
    if (learn(piece[i].x, byte_of(luma[i], 0), task.step)) bits |= 1 << (4 * i);
    if (learn(piece[i].y, byte_of(luma[i], 1), task.step)) bits |= 2 << (4 * i);
    if (learn(piece[i].z, byte_of(luma[i], 2), task.step)) bits |= 4 << (4 * i);
    if (learn(piece[i].w, byte_of(luma[i], 3), task.step)) bits |= 8 << (4 * i);
    __stcs(state + i * warp_size, piece[i]);
  }

  const int y = index / task.threads_per_row();
  const int column = index % task.threads_per_row();
  const int inside = task.luma.size.width - column * AdaptiveTask::thread_pixels;
  auto* halves = reinterpret_cast<std::uint16_t*>(task.mask + y * task.luma.words_per_row());
  halves[column] = bits & ((1U << min(inside, AdaptiveTask::thread_pixels)) - 1);
  if (column % 2 == 0 && inside <= AdaptiveTask::thread_pixels) halves[column + 1] = 0;
}

}  // namespace

void update_adaptive(const Work<AdaptiveTask>& work, cudaStream_t stream) {
  launch_warps(adaptive_kernel, work, stream);
}

}  // namespace ocelli::cuda
