// A warp learns four words of the mask, one after another, a pixel a lane. Most pixels have one mode of the five, so
// the first modes are loaded up front, the rest only by the lanes that use them, and words in which every pixel has
// one mode take a short path. Memory bounds it.

#include "cuda/kernels/mog2.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int words = Mog2Task::unit_words;

// This lane's share of its warp's state.
class State {
 public:
  __device__ State(void* frame_state, int unit)
      : counts_(static_cast<std::uint32_t*>(frame_state) + std::size_t{Mog2Task::unit_bytes / 4} * unit + lane()) {}

  // A byte for each word.
  __device__ std::uint32_t* counts() const { return counts_; }

  __device__ mog2::Mode load(int word, int mode) const {
    const float* at = fields(word, mode);
    return {__ldcs(at), __ldcs(at + warp_size), __ldcs(at + 2 * warp_size)};
  }
  __device__ void prefetch(int word, int mode) const {
#pragma unroll
    for (int i = 0; i < 3; ++i) asm("prefetch.global.L1 [%0];" : : "l"(fields(word, mode) + i * warp_size));
  }
  // Writes what differs from `was`.
  __device__ void store(int word, int mode, mog2::Mode is, mog2::Mode was) const {
    float* at = fields(word, mode);
    if (is.weight != was.weight) __stcs(at, is.weight);
    if (is.mean == was.mean && is.variance == was.variance) return;
    __stcs(at + warp_size, is.mean);
    __stcs(at + 2 * warp_size, is.variance);
  }

 private:
  __device__ float* fields(int word, int mode) const {
    return reinterpret_cast<float*>(counts_) + (1 + 3 * (mode * words + word)) * warp_size;
  }

  std::uint32_t* counts_;
};
static_assert(words == sizeof(std::uint32_t));

// Stands for a mode that was not loaded, and differs from every real one.
constexpr float unused = -1;

// `count` is at most `MaxCount`, which lets the compiler leave out the code for more modes.
template <int MaxCount>
__device__ bool learn(const State& state, int word, mog2::Mode first, int& count, float sample,
                      const mog2::Step& step) {
  mog2::Mixture before{.count = MaxCount == 1 ? 1 : min(count, MaxCount)};
#pragma unroll
  for (int k = 0; k < mog2::max_modes; ++k) {
    before.modes[k] = k == 0 ? first : k < before.count ? state.load(word, k) : mog2::Mode{unused, unused, unused};
  }
  mog2::Mixture after = before;
  const bool foreground = mog2::update(after, sample, step);
#pragma unroll
  for (int k = 0; k < mog2::max_modes; ++k) {
    if (k <= MaxCount && k < after.count) state.store(word, k, after.modes[k], before.modes[k]);
  }
  count = after.count;
  return foreground;
}

__global__ void __launch_bounds__(block_threads, 6) mog2_kernel(Work<Mog2Task> work) {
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
    firsts[word] = task.step.first ? mog2::Mode{unused, unused, unused} : state.load(word, 0);
    const int x = column * warp_size + lane();
    if (x < task.luma.size.width && y < task.luma.size.height) {
      samples |= __ldg(task.luma.row(y) + x) << (8 * word);
      inside |= 1U << word;
    }
    if (++column == task.luma.words_per_row()) column = 0, ++y;
  }
#pragma unroll
  for (int word = 1; word < words; ++word) {
    for (int mode = 1; mode < byte_of(counts, word); ++mode) state.prefetch(word, mode);
  }

  std::uint32_t new_counts = 0;
  std::uint32_t mask = 0;  // lane i keeps word i
#pragma unroll 1
  for (int word = 0; word < words; ++word) {
    int count = byte_of(counts, word);
    const float sample = byte_of(samples, word);
    const bool foreground = __all_sync(all_lanes, count == 1)   ? learn<1>(state, word, firsts[0], count, sample, task.step)
                            : __all_sync(all_lanes, count <= 2) ? learn<2>(state, word, firsts[0], count, sample, task.step)
                                : learn<mog2::max_modes>(state, word, firsts[0], count, sample, task.step);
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
