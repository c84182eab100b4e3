// Direct convolution. A block copies a tile and its margins to shared memory as bytes, and each thread makes
// several rows of 8 pixels, so that a pixel is converted once for many multiply-adds. Memory bounds 3x3;
// arithmetic the rest.

#include <cuda_pipeline_primitives.h>

#include <stdexcept>

#include "cuda/kernels/border.cuh"
#include "cuda/kernels/filter.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int threads = 128;
constexpr int outputs = 8;  // of a thread, in a row
constexpr int chunk_bytes = 16;

// A tile's pixels, from `Margin` columns left of it and shape.top rows above it.
template <FilterPath Path, int Margin, int MaxKernelRows>
struct Tile {
  static constexpr int columns = FilterTask::tile_of(Path).width;
  static constexpr int lines = FilterTask::tile_of(Path).height;
  static constexpr int pitch = columns + 2 * Margin;
  static constexpr int max_rows = lines + MaxKernelRows - 1;

  alignas(chunk_bytes) std::uint8_t bytes[max_rows * pitch];

  // Returns the tile's corner in the picture. The whole block calls it.
  __device__ int2 load(const FilterTask& task, int unit) {
    const auto [width, height] = task.from.size;
    const int across = ceil_div(width, int{columns});
    const int2 corner = {unit % across * columns, unit / across * lines};
    const int rows = lines + task.shape.rows - 1;
    const int top = corner.y - task.shape.top;
    const bool mirrors_rows = top < 0 || top + rows > height;

    // A thread copies one column of chunks.
    constexpr int chunks = pitch / chunk_bytes;
    constexpr int rows_at_once = threads / chunks;
    const int offset = threadIdx.x % chunks * chunk_bytes;
    if (const int x = corner.x - Margin + offset;
        x >= 0 && x < width && threadIdx.x < rows_at_once * chunks) {
#pragma unroll 1
      for (int row = threadIdx.x / chunks; row < rows; row += rows_at_once) {
        const int y = mirrors_rows ? reflect(top + row, height) : top + row;
        __pipeline_memcpy_async(bytes + row * pitch + offset, task.from.row(y) + x, chunk_bytes);
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    // Columns past the picture's edges that a tap reaches. What they mirror is in the tile too.
    const int before = max(task.shape.left - corner.x, 0);
    const int reach = task.shape.columns - task.shape.left - 1;
    const int after = min(corner.x + columns + reach - width, reach);
    if (before == 0 && after <= 0) return corner;
    for (int row = threadIdx.x; row < rows; row += threads) {
      std::uint8_t* line = bytes + row * pitch + Margin - corner.x;
      for (int x = -before; x < 0; ++x) line[x] = line[reflect(x, width)];
      for (int x = width; x < width + after; ++x) line[x] = line[reflect(x, width)];
    }
    __syncthreads();
    return corner;
  }

  // `x` is a multiple of 4.
  __device__ const std::uint32_t* words(int x, int row) const {
    return reinterpret_cast<const std::uint32_t*>(bytes + row * pitch + Margin + x);
  }
};

// A byte's bits, read as a float, are that byte times 2^-149. Multiply-adds take such numbers at full rate,
// and the weights are scaled up to match, so nothing is converted on the way in or out.
__device__ void to_floats(std::uint32_t word, float* values) {
#pragma unroll
  for (int i = 0; i < 4; ++i) values[i] = __uint_as_float(__byte_perm(word, 0, 0x4440 + i));
}

__device__ std::uint32_t to_grays(const float* sums) {
  constexpr float to_share = 0x1p149 / FilterShape::direct_scale / 255;
  // Adding 2^23 rounds to a whole number, which is then the low byte.
  const auto gray = [&](int i) {
    return __float_as_uint(fmaf(__saturatef(sums[i] * to_share), 255, 0x1p23f));
  };
  return __byte_perm(__byte_perm(gray(0), gray(1), 0x40), __byte_perm(gray(2), gray(3), 0x40), 0x5410);
}

template <int Rows, int Columns>
__device__ void store(const FilterTask& task, int x, int y, const float (&sums)[Rows][Columns]) {
  if (x >= task.from.size.width) return;
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    if (y + row >= task.from.size.height) break;
    std::uint8_t* to = task.to + (y + row) * task.from.pitch_bytes() + x;
    if constexpr (Columns == 4) {
      *reinterpret_cast<std::uint32_t*>(to) = to_grays(sums[row]);
    } else {
      *reinterpret_cast<uint2*>(to) = {to_grays(sums[row]), to_grays(sums[row] + 4)};
    }
  }
}

// Blocks a multiprocessor: the most that spilled registers do not slow.
constexpr int small_blocks(int side, bool separable) {
  if (side == 3) return separable ? 8 : 7;
  return side == 5 ? 5 : 4;
}

template <int Side, bool Separable>
__global__ void __launch_bounds__(threads, small_blocks(Side, Separable))
    small_kernel(Work<FilterTask> work) {
  using SmallTile = Tile<FilterPath::square3, chunk_bytes, Side>;
  constexpr int across = SmallTile::columns / outputs;
  constexpr int thread_rows = SmallTile::lines / (threads / across);
  // Fewer at a time where the weights need the registers.
  constexpr int rows = Separable || Side == 3 ? thread_rows : thread_rows / 2;
  __shared__ SmallTile tile;

  const Place place = locate(work, blockIdx.x);
  const FilterTask task = work.tasks[place.task];
  float weights[Separable ? 2 * Side : Side * Side];
#pragma unroll
  for (int i = 0; i < sizeof weights / sizeof(float); ++i) weights[i] = __ldg(task.weights + i);
  const int2 corner = tile.load(task, place.unit);

  const int x = threadIdx.x % across * outputs;
#pragma unroll 1
  for (int part = 0; part < thread_rows; part += rows) {
    const int y = threadIdx.x / across * thread_rows + part;
    float sums[rows][outputs] = {};
#pragma unroll
    for (int row = 0; row < rows + Side - 1; ++row) {
      const std::uint32_t* words = tile.words(x, y + row);
      const uint2 middle = *reinterpret_cast<const uint2*>(words);
      float window[16];
      to_floats(words[-1], window);
      to_floats(middle.x, window + 4);
      to_floats(middle.y, window + 8);
      to_floats(words[2], window + 12);
#pragma unroll
      for (int i = 0; i < outputs; ++i) {
        const auto add_row = [&](const float* taps, float sum) {
#pragma unroll
          for (int tap = 0; tap < Side; ++tap) sum = fmaf(taps[tap], window[4 - Side / 2 + i + tap], sum);
          return sum;
        };
        const float blurred = Separable ? add_row(weights, 0) : 0;
#pragma unroll
        for (int out = 0; out < rows; ++out) {
          const int tap = row - out;
          if (tap < 0 || tap >= Side) continue;
          if constexpr (Separable) {
            sums[out][i] = fmaf(weights[Side + tap], blurred, sums[out][i]);
          } else {
            sums[out][i] = add_row(weights + tap * Side, sums[out][i]);
          }
        }
      }
    }
    store(task, corner.x + x, corner.y + y, sums);
  }
}

template <FilterPath Path>
using WideTile = Tile<Path, 32, FilterSettings::max_side>;

// Slides along a row, calling visit(group, the pixels that this group of taps meets).
template <int Outputs, typename Visit>
__device__ void for_each_tap_group(const std::uint32_t* words, int groups, Visit visit) {
  constexpr int held = Outputs / 4;
  float window[Outputs + 4];
#pragma unroll
  for (int i = 0; i < held; ++i) to_floats(words[i], window + 4 * i);
  // Unrolled by a whole turn of the window, so that it slides without moves.
#pragma unroll(held + 1)
  for (int group = 0; group < groups; ++group) {
    to_floats(words[group + held], window + Outputs);
    visit(group, window);
#pragma unroll
    for (int i = 0; i < Outputs; ++i) window[i] = window[i + 4];
  }
}

template <int Outputs>
__device__ void add_group(float4 taps, const float* window, float (&sums)[Outputs]) {
#pragma unroll
  for (int i = 0; i < Outputs; ++i) {
    sums[i] = fmaf(taps.y, window[i + 1], fmaf(taps.x, window[i], sums[i]));
    sums[i] = fmaf(taps.w, window[i + 3], fmaf(taps.z, window[i + 2], sums[i]));
  }
}

__global__ void __launch_bounds__(threads) wide_kernel(Work<FilterTask> work) {
  constexpr int rows = FilterShape::wide_rows;
  __shared__ WideTile<FilterPath::wide> tile;
  constexpr int wide_across = decltype(tile)::columns / outputs;
  static_assert(threads / wide_across * rows == decltype(tile)::lines);

  const Place place = locate(work, blockIdx.x);
  const FilterTask task = work.tasks[place.task];
  const int2 corner = tile.load(task, place.unit);

  const int x = threadIdx.x % wide_across * outputs;
  const int y = threadIdx.x / wide_across * rows;
  const int groups = task.shape.columns / FilterShape::tap_group;
  float sums[rows][outputs] = {};
  for (int row = 0; row < task.shape.rows + rows - 1; ++row) {
    const float4* taps = reinterpret_cast<const float4*>(task.weights) + (row + rows - 1) * groups;
    for_each_tap_group<outputs>(tile.words(x - task.shape.left, y + row), groups,
                                [&](int group, const float* window) {
#pragma unroll
                                  for (int out = 0; out < rows; ++out)
                                    add_group(__ldg(taps - out * groups + group), window, sums[out]);
                                });
  }
  store(task, corner.x + x, corner.y + y, sums);
}

__global__ void __launch_bounds__(threads) wide_separable_kernel(Work<FilterTask> work) {
  constexpr int rows = FilterShape::column_rows;
  using TallTile = WideTile<FilterPath::wide_separable>;
  constexpr int quads = TallTile::columns / 4;
  static_assert(threads / quads * rows == TallTile::lines);
  __shared__ TallTile tile;
  // Rows are padded, since the lanes of the first pass write to different ones.
  __shared__ float4 blurred[TallTile::max_rows][quads + 1];

  const Place place = locate(work, blockIdx.x);
  const FilterTask task = work.tasks[place.task];
  const int2 corner = tile.load(task, place.unit);

  // One row at a time shares no pixels with the next, so it takes twice as many outputs to pay for converting
  // them.
  constexpr int row_outputs = 2 * outputs;
  constexpr int across = TallTile::columns / row_outputs;
  const int x = threadIdx.x % across * row_outputs;
  const auto* horizontal = reinterpret_cast<const float4*>(task.weights);
  for (int row = threadIdx.x / across; row < TallTile::lines + task.shape.rows - 1; row += threads / across) {
    float sums[row_outputs] = {};
    for_each_tap_group<row_outputs>(
        tile.words(x - task.shape.left, row), task.shape.columns / FilterShape::tap_group,
        [&](int group, const float* window) { add_group(__ldg(horizontal + group), window, sums); });
#pragma unroll
    for (int i = 0; i < row_outputs; i += 4)
      blurred[row][(x + i) / 4] = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]};
  }
  __syncthreads();

  const int quad = threadIdx.x % quads;
  const int y = threadIdx.x / quads * rows;
  float sums[rows][4] = {};
  float taps[rows] = {};  // the one that each output row applies to the current input row
#pragma unroll 8
  for (int row = 0; row < task.shape.rows + rows - 1; ++row) {
    const float4 pixels = blurred[y + row][quad];
#pragma unroll
    for (int i = 1; i < rows; ++i) taps[rows - i] = taps[rows - i - 1];
    taps[0] = __ldg(task.weights + task.shape.columns + row);
#pragma unroll
    for (int out = 0; out < rows; ++out) {
      sums[out][0] = fmaf(taps[out], pixels.x, sums[out][0]);
      sums[out][1] = fmaf(taps[out], pixels.y, sums[out][1]);
      sums[out][2] = fmaf(taps[out], pixels.z, sums[out][2]);
      sums[out][3] = fmaf(taps[out], pixels.w, sums[out][3]);
    }
  }
  store(task, corner.x + quad * 4, corner.y + y, sums);
}

}  // namespace

void filter_directly(FilterPath path, const Work<FilterTask>& work, cudaStream_t stream) {
  const auto launch = [&](void (*kernel)(Work<FilterTask>)) { launch_blocks(kernel, work, threads, stream); };
  switch (path) {
    case FilterPath::square3:
      return launch(small_kernel<3, false>);
    case FilterPath::square5:
      return launch(small_kernel<5, false>);
    case FilterPath::square7:
      return launch(small_kernel<7, false>);
    case FilterPath::separable3:
      return launch(small_kernel<3, true>);
    case FilterPath::separable5:
      return launch(small_kernel<5, true>);
    case FilterPath::separable7:
      return launch(small_kernel<7, true>);
    case FilterPath::wide:
      return launch(wide_kernel);
    case FilterPath::wide_separable:
      return launch(wide_separable_kernel);
    case FilterPath::fft:
      throw std::logic_error("the FFT is not a direct path");
  }
}

}  // namespace ocelli::cuda
