// A thread takes one cell of one look, and the grid's rows are the looks. Cutting is bound by its scattered
// reads of the frame. Few cells are candidates, so most threads of the second kernel read one number.

#include "cuda/kernels/looks.h"
#include "cuda/kernels/tensor.cuh"
#include "cuda/runtime/check.h"

namespace ocelli::cuda {
namespace {

__device__ Bgr colour_at(const Cut& cut, int x, int y, int width) {
  const Size content = cut.letterbox.content();
  const int word = y * BitPlane::words_per_row(width) + x / BitPlane::word_bits;
  if (x >= content.width || y >= content.height ||
      (cut.hidden && (cut.hidden[word] >> x % BitPlane::word_bits & 1U))) {
    return {padding_level, padding_level, padding_level};
  }
  return sample_bgr(cut.frame, cut.layout, cut.letterbox.column(x), cut.letterbox.row(y));
}

__global__ void __launch_bounds__(tensor_threads) cut_kernel(const __grid_constant__ CutTask task) {
  const Size cells = task.to.size;
  const int cell = static_cast<int>(blockIdx.x * tensor_threads + threadIdx.x);
  if (cell >= cells.pixels()) return;

  Floats groups[2]{};
#pragma unroll
  for (int place = 0; place < Focus::max_places; ++place) {
    if (place >= task.place_count) break;
    const Bgr colour =
        colour_at(task.cuts[blockIdx.y], cell % cells.width * task.side + task.places[place].x,
                  cell / cells.width * task.side + task.places[place].y, cells.width * task.side);
#pragma unroll
    for (int i = 3 * place; i < 3 * place + 3; ++i)
      groups[i / channel_group].values[i % channel_group] = static_cast<float>(colour[i % 3]);
  }
  __half* to = task.to.pixel(blockIdx.y * cells.pixels() + cell);
  groups[0].store(to);
  if (task.to.channels > channel_group) groups[1].store(to + channel_group);
}

__global__ void __launch_bounds__(tensor_threads) candidates_kernel(CandidatesTask task) {
  const std::int64_t cells = task.views.box.size.pixels();
  const int cell = static_cast<int>(blockIdx.x * tensor_threads + threadIdx.x);
  if (cell >= cells) return;
  const std::int64_t pixel = blockIdx.y * cells + cell;
  const float objectness = __half2float(*task.views.objectness.pixel(pixel));
  if (objectness < min_detection_confidence) return;

  Candidate best{.head = task.head, .cell = cell};
  for (int first = 0; first < task.labels; first += channel_group) {
    const Floats scores = Floats::at(task.views.labels.pixel(pixel) + first);
#pragma unroll
    for (int i = 0; i < channel_group; ++i) {
      if (first + i >= task.labels || !(objectness * scores.values[i] > best.confidence)) continue;
      best.label = first + i;
      best.confidence = objectness * scores.values[i];
    }
  }
  if (best.confidence < min_detection_confidence) return;
  const Floats box = Floats::at(task.views.box.pixel(pixel));
  best.box = {box.values[0], box.values[1], box.values[2], box.values[3]};
  task.candidates[blockIdx.y * task.room + atomicAdd(task.counts + blockIdx.y, 1)] = best;
}

__global__ void counts_kernel(int* counts, int* to) {
  to[threadIdx.x] = counts[threadIdx.x];
  counts[threadIdx.x] = 0;
}

dim3 grid_of(Size cells, int looks) {
  return {static_cast<unsigned>(ceil_div<std::int64_t>(cells.pixels(), tensor_threads)),
          static_cast<unsigned>(looks)};
}

}  // namespace

void cut_looks(const CutTask& task, cudaStream_t stream) {
  cut_kernel<<<grid_of(task.to.size, task.looks), tensor_threads, 0, stream>>>(task);
  check_launch();
}

void find_candidates(const CandidatesTask& task, int looks, cudaStream_t stream) {
  candidates_kernel<<<grid_of(task.views.box.size, looks), tensor_threads, 0, stream>>>(task);
  check_launch();
}

void hand_over_counts(int* counts, int* to, cudaStream_t stream) {
  counts_kernel<<<1, max_batch_looks, 0, stream>>>(counts, to);
  check_launch();
}

}  // namespace ocelli::cuda
