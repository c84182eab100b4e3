// Box means. On the fast path a thread makes four rows of 8 bytes, summing with byte dot products; memory
// bounds it. Otherwise a thread makes one output byte.

#include "cuda/kernels/shrink.h"
#include "cuda/kernels/work.cuh"
#include "vision/result.h"

namespace ocelli::cuda {
namespace {

// Ones at the bytes of source word `word` that belong to output `output`.
__host__ __device__ constexpr std::uint32_t share_of(int word, int output, int factor, int channels) {
  std::uint32_t ones = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const int at = word * 4 + byte;
    if (at / channels / factor * channels + at % channels == output) ones |= 1U << (8 * byte);
  }
  return ones;
}

template <int Factor, int Channels>
__device__ uint2 mean_of_row(const ShrinkTask& task, int x, int y) {
  constexpr int outputs = ShrinkTask::wide_outputs;
  std::uint32_t sums[outputs] = {};
#pragma unroll
  for (int row = 0; row < Factor; ++row) {
    const std::uint8_t* from = task.from + (y * Factor + row) * task.from_pitch_bytes;
#pragma unroll
    for (int part = 0; part < Factor; ++part) {
      // Past the end of the row lie only outputs that are padding.
      const int offset = min(x * Factor + part * 8, task.from_pitch_bytes - 8);
      const uint2 bytes = __ldg(reinterpret_cast<const uint2*>(from + offset));
#pragma unroll
      for (int i = 0; i < outputs; ++i) {
        if (const auto ones = share_of(2 * part, i, Factor, Channels))
          sums[i] = __dp4a(bytes.x, ones, sums[i]);
        if (const auto ones = share_of(2 * part + 1, i, Factor, Channels))
          sums[i] = __dp4a(bytes.y, ones, sums[i]);
      }
    }
  }
  std::uint32_t packed[2] = {};
#pragma unroll
  for (int i = 0; i < outputs; ++i) {
    packed[i / 4] |= (sums[i] + Factor * Factor / 2) / (Factor * Factor) << (8 * (i % 4));
  }
  return {packed[0], packed[1]};
}

template <int Factor, int Channels>
__device__ void shrink_by(const ShrinkTask& task, int x, int top) {
  uint2 rows[ShrinkTask::wide_rows];
#pragma unroll
  for (int i = 0; i < ShrinkTask::wide_rows; ++i)
    rows[i] = mean_of_row<Factor, Channels>(task, x, min(top + i, task.to_size.height - 1));
#pragma unroll
  for (int i = 0; i < ShrinkTask::wide_rows; ++i) {
    if (top + i < task.to_size.height)
      *reinterpret_cast<uint2*>(task.to + (top + i) * task.to_pitch_bytes + x) = rows[i];
  }
}

template <int Channels>
__device__ void shrink_wide(const ShrinkTask& task, int x, int top) {
  if (Channels == 2 && task.factor == 1) return shrink_by<1, Channels>(task, x, top);  // beside a filter
  if (task.factor == 2) return shrink_by<2, Channels>(task, x, top);
  if (task.factor == 3) return shrink_by<3, Channels>(task, x, top);
  shrink_by<4, Channels>(task, x, top);
}

__device__ void shrink_one(const ShrinkTask& task, int byte, int y) {
  const int x = byte / task.channels;
  std::uint64_t sum = 0;
  for (int row = y * task.factor; row < (y + 1) * task.factor; ++row) {
    const std::uint8_t* from =
        task.from + min(row, task.from_size.height - 1) * task.from_pitch_bytes + byte % task.channels;
    std::uint32_t row_sum = 0;
#pragma unroll 2
    for (int column = x * task.factor; column < (x + 1) * task.factor; ++column) {
      row_sum += __ldg(from + min(column, task.from_size.width - 1) * task.channels);
    }
    sum += row_sum;
  }
  const std::uint32_t area = task.factor * task.factor;
  task.to[y * task.to_pitch_bytes + byte] = (sum + area / 2) / area;
}

__global__ void __launch_bounds__(block_threads, 8) shrink_kernel(Work<ShrinkTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const ShrinkTask task = work.tasks[place.task];
  const int index = place.unit * warp_size + lane();
  const int y = index / task.threads_per_row() * task.thread_rows();
  const int column = index % task.threads_per_row();
  if (y >= task.to_size.height) return;
  if (!task.wide()) return shrink_one(task, column, y);

  const int x = column * ShrinkTask::wide_outputs;
  if (task.channels == 1) return shrink_wide<1>(task, x, y);
  shrink_wide<2>(task, x, y);
}

constexpr int thumbnail_width = thumbnail_layout.size.width;
constexpr int thumbnail_height = thumbnail_layout.size.height;
static_assert(thumbnail_layout.pitch_bytes() == thumbnail_width && thumbnail_width % warp_size == 0);

__global__ void __launch_bounds__(block_threads) thumbnail_kernel(Work<ThumbnailTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const ThumbnailTask task = work.tasks[place.task];
  const int cell = place.unit * warp_size + lane();
  const auto span_of = [](int index, int cells, int side) {
    const int begin = index * side / cells;
    return int2{begin, max((index + 1) * side / cells, begin + 1)};
  };
  const int2 columns = span_of(cell % thumbnail_width, thumbnail_width, task.from.size.width);
  const int2 rows = span_of(cell / thumbnail_width, thumbnail_height, task.from.size.height);
  int sum = 0;
  for (int y = rows.x; y < rows.y; ++y) {
    for (int x = columns.x; x < columns.y; ++x) sum += __ldg(task.from.row(y) + x);
  }
  const int area = (columns.y - columns.x) * (rows.y - rows.x);
  task.to[cell] = (sum + area / 2) / area;
}

}  // namespace

void shrink(const Work<ShrinkTask>& work, cudaStream_t stream) {
  launch_warps(shrink_kernel, work, stream);
}

int ThumbnailTask::units() {
  return thumbnail_width * thumbnail_height / warp_size;
}

void make_thumbnails(const Work<ThumbnailTask>& work, cudaStream_t stream) {
  launch_warps(thumbnail_kernel, work, stream);
}

}  // namespace ocelli::cuda
