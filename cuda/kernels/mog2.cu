// A warp learns four words of the mask, one after another, a pixel a lane. In most words every pixel fits its
// heaviest mode, and of the other modes only the weights are read and written. Only the rest go through the
// whole rule. Memory and the whole rule's branches bound it about equally.

#include "cuda/kernels/mog2.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int words = Mog2Task::unit_words;

// This lane's share of its warp's state.
class State {
 public:
  __device__ State(void* frame_state, int unit)
      : counts_(static_cast<std::uint32_t*>(frame_state) + std::size_t{Mog2Task::unit_bytes / 4} * unit +
                lane()) {}

  // A byte for each word.
  __device__ std::uint32_t* counts() const { return counts_; }

  __device__ float weight(int word, int mode) const { return __ldcs(fields(word, mode)); }
  __device__ mog2::Mode load(int word, int mode) const {
    const float* at = fields(word, mode);
    return {__ldcs(at), __ldcs(at + warp_size), __ldcs(at + 2 * warp_size)};
  }
  __device__ void prefetch_weight(int word, int mode) const {
    asm("prefetch.global.L1 [%0];" : : "l"(fields(word, mode)));
  }
  __device__ void store_weight(int word, int mode, float weight) const { __stcs(fields(word, mode), weight); }
  __device__ void store_shape(int word, int mode, mog2::Mode value) const {
    __stcs(fields(word, mode) + warp_size, value.mean);
    __stcs(fields(word, mode) + 2 * warp_size, value.variance);
  }

 private:
  __device__ float* fields(int word, int mode) const {
    return reinterpret_cast<float*>(counts_) + (1 + 3 * (mode * words + word)) * warp_size;
  }

  std::uint32_t* counts_;
};
static_assert(words == sizeof(std::uint32_t));

template <bool FitsFirst>
__device__ bool learn(const State& state, int word, mog2::Mode first, int& count, float sample,
                      const mog2::Step& step) {
  mog2::Mixture mixture{{first}, count};
#pragma unroll
  for (int k = 1; k < mog2::max_modes; ++k) {
    if (k < count) mixture.modes[k] = FitsFirst ? mog2::Mode{state.weight(word, k)} : state.load(word, k);
  }
  const bool foreground = mog2::update<FitsFirst>(mixture, sample, step);
  count = mixture.count;
  // A lone mode's weight stays 1.
  if (!FitsFirst || mixture.modes[0].weight != first.weight)
    state.store_weight(word, 0, mixture.modes[0].weight);
  state.store_shape(word, 0, mixture.modes[0]);
#pragma unroll
  for (int k = 1; k < mog2::max_modes; ++k) {
    if (k >= count) break;
    state.store_weight(word, k, mixture.modes[k].weight);
    if (!FitsFirst) state.store_shape(word, k, mixture.modes[k]);
  }
  return foreground;
}

__global__ void __launch_bounds__(block_threads, 7) mog2_kernel(Work<Mog2Task> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const Mog2Task task = work.tasks[place.task];
  const State state(task.state, place.unit);
  const int first_word = place.unit * words;

  const std::uint32_t counts = task.step.first ? 0 : __ldcs(state.counts());
  mog2::Mode firsts[words];
  std::uint32_t samples = 0;
  std::uint32_t inside = 0;
  int y = first_word / task.luma.words_per_row();
  int column = first_word % task.luma.words_per_row();
#pragma unroll
  for (int word = 0; word < words; ++word) {
    firsts[word] = task.step.first ? mog2::Mode{} : state.load(word, 0);
    const int x = column * warp_size + lane();
    if (x < task.luma.size.width && y < task.luma.size.height) {
      samples |= __ldg(task.luma.row(y) + x) << (8 * word);
      inside |= 1U << word;
    }
    if (++column == task.luma.words_per_row()) column = 0, ++y;
  }
#pragma unroll
  for (int word = 1; word < words; ++word) {
#pragma unroll
    for (int mode = 1; mode < mog2::max_modes; ++mode) {
      if (mode < byte_of(counts, word)) state.prefetch_weight(word, mode);
    }
  }

  std::uint32_t new_counts = 0;
  std::uint32_t mask = 0;  // lane i keeps word i
#pragma unroll 1
  for (int word = 0; word < words; ++word) {
    int count = byte_of(counts, word);
    const float sample = byte_of(samples, word);
    const bool usual = __all_sync(all_lanes, count > 0 && mog2::fits_first(firsts[0], sample, task.step));
    const bool foreground = usual ? learn<true>(state, word, firsts[0], count, sample, task.step)
                                  : learn<false>(state, word, firsts[0], count, sample, task.step);
    const std::uint32_t bits = __ballot_sync(all_lanes, foreground && (inside >> word & 1) != 0);
    if (lane() == word) mask = bits;
    new_counts |= count << (8 * word);
#pragma unroll
    for (int i = 1; i < words; ++i) firsts[i - 1] = firsts[i];
  }
  if (new_counts != counts || task.step.first) __stcs(state.counts(), new_counts);
  if (lane() < words && first_word + lane() < task.words()) task.mask[first_word + lane()] = mask;
}

}  // namespace

void update_mog2(const Work<Mog2Task>& work, cudaStream_t stream) {
  launch_warps(mog2_kernel, work, stream);
}

}  // namespace ocelli::cuda
