// A thread learns 4 neighbouring pixels. It reads only the modes that one of them uses, and writes a mode's
// means and variances only if one changed: most pixels have one or two modes of five, and one of those
// changes in a frame. Memory bounds it.

#include "cuda/kernels/mog2.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int pixels = Mog2Task::thread_pixels;
using Mixtures = mog2::Mixture[pixels];

// This lane's share of its warp's state.
struct State {
  std::uint32_t* counts;
  float4* fields;

  __device__ State(void* frame_state, int unit) {
    auto* start = static_cast<std::uint8_t*>(frame_state) + std::size_t{Mog2Task::unit_bytes} * unit;
    counts = reinterpret_cast<std::uint32_t*>(start) + lane();
    fields = reinterpret_cast<float4*>(start + warp_size * pixels) + lane();
  }
  __device__ float4* weights(int mode) const { return fields + 3 * mode * warp_size; }
  __device__ float4* means(int mode) const { return weights(mode) + warp_size; }
  __device__ float4* variances(int mode) const { return weights(mode) + 2 * warp_size; }
};

__device__ int most_modes(const Mixtures& m) {
  return max(max(m[0].count, m[1].count), max(m[2].count, m[3].count));
}

__device__ void load(const State& state, Mixtures& m) {
  const std::uint32_t counts = __ldcs(state.counts);
#pragma unroll
  for (int i = 0; i < pixels; ++i) m[i].count = byte_of(counts, i);
#pragma unroll
  for (int k = 0; k < mog2::max_modes; ++k) {
    // Every pixel has a first mode, so that load need not wait for the counts.
    if (k > 0 && k >= most_modes(m)) continue;
    const float4 weight = __ldcs(state.weights(k));
    const float4 mean = __ldcs(state.means(k));
    const float4 variance = __ldcs(state.variances(k));
    m[0].modes[k] = {weight.x, mean.x, variance.x};
    m[1].modes[k] = {weight.y, mean.y, variance.y};
    m[2].modes[k] = {weight.z, mean.z, variance.z};
    m[3].modes[k] = {weight.w, mean.w, variance.w};
  }
}

// `reshaped` has a bit for each mode whose means or variances must be written.
__device__ void store(const State& state, const Mixtures& m, std::uint32_t reshaped) {
  __stcs(state.counts, m[0].count | m[1].count << 8 | m[2].count << 16 | m[3].count << 24);
#pragma unroll
  for (int k = 0; k < mog2::max_modes; ++k) {
    if (k >= most_modes(m)) break;
    const mog2::Mode a = m[0].modes[k], b = m[1].modes[k], c = m[2].modes[k], d = m[3].modes[k];
    __stcs(state.weights(k), {a.weight, b.weight, c.weight, d.weight});
    if ((reshaped >> k & 1) == 0) continue;
    __stcs(state.means(k), {a.mean, b.mean, c.mean, d.mean});
    __stcs(state.variances(k), {a.variance, b.variance, c.variance, d.variance});
  }
}

__device__ std::uint32_t learn(const Mog2Task& task, const State& state, std::uint32_t luma) {
  Mixtures mixtures = {};
  if (!task.step.first) load(state, mixtures);
  std::uint32_t bits = 0;
  std::uint32_t reshaped = 0;
#pragma unroll
  for (int i = 0; i < pixels; ++i) {
    const mog2::Mixture before = mixtures[i];
    bits |= std::uint32_t{mog2::update(mixtures[i], byte_of(luma, i), task.step)} << i;
#pragma unroll
    for (int k = 0; k < mog2::max_modes; ++k) {
      const mog2::Mode &was = before.modes[k], &is = mixtures[i].modes[k];
      // A mode that was not loaded has variance 0, which no real one has.
      if (is.mean != was.mean || is.variance != was.variance) reshaped |= 1U << k;
    }
  }
  store(state, mixtures, reshaped);
  return bits;
}

__global__ void __launch_bounds__(block_threads, 4) mog2_kernel(Work<Mog2Task> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const Mog2Task task = work.tasks[place.task];
  const int index = place.unit * warp_size + lane();
  const int y = index / task.threads_per_row();
  const int x = index % task.threads_per_row() * pixels;
  const bool in_plane = y < task.luma.size.height;

  std::uint32_t bits = 0;
  if (const int inside = task.luma.size.width - x; in_plane && inside > 0) {
    const std::uint32_t luma = __ldg(reinterpret_cast<const std::uint32_t*>(task.luma.row(y) + x));
    bits = learn(task, State(task.state, place.unit), luma) & ((1U << min(inside, pixels)) - 1);
  }
  bits |= __shfl_down_sync(all_lanes, bits, 1) << pixels;
  if (in_plane && index % 2 == 0) reinterpret_cast<std::uint8_t*>(task.mask)[index / 2] = bits;
}

}  // namespace

void update_mog2(const Work<Mog2Task>& work, cudaStream_t stream) {
  launch_warps(mog2_kernel, work, stream);
}

}  // namespace ocelli::cuda
