// Sums of products on the tensor cores, as unsigned bytes into 32 bits, which is exact: 19,200 * 255 * 255 <
// 2^31. A block of four warps makes a 128x128 tile of pairs, each warp a quarter, from three stages of shared
// memory that are filled asynchronously. Only the upper triangle is computed. The L2 cache's bandwidth bounds
// it.

#include <cuda_pipeline_primitives.h>

#include "cuda/kernels/correlation.h"
#include "cuda/kernels/work.cuh"
#include "vision/pearson.h"

namespace ocelli::cuda {
namespace {

constexpr int side = Correlation::tile_side;
constexpr int picture_bytes = Correlation::picture_bytes;
constexpr int step_bytes = 64;  // of each picture in a stage
constexpr int steps = picture_bytes / step_bytes;
constexpr int chunks = step_bytes / sizeof(uint4);
constexpr int stages = 3;
constexpr int max_splits = 8;
constexpr int warp_side = side / 2;
constexpr int blocks_per_multiprocessor = 2;  // as the registers allow
static_assert(picture_bytes % step_bytes == 0 && block_warps == 4);

// The first pictures of a tile's rows and columns. Tiles go column by column, each down to the diagonal.
__device__ int2 corner_of(int tile) {
  int column = (sqrtf(8.0f * tile + 1) - 1) / 2;
  column += (column + 1) * (column + 2) / 2 <= tile;
  column -= column * (column + 1) / 2 > tile;
  return {(tile - column * (column + 1) / 2) * side, column * side};
}

// Permutes a row's chunks so that the same chunk of eight rows lies in eight different banks.
__device__ int chunk_at(int row, int chunk) {
  return row * chunks + (chunk ^ (row >> 1 & 3));
}

// In a tile on the diagonal, the lower left quarter would only repeat the upper right. Its warp sums each
// picture's pixels and their squares instead, and leaves them in that quarter.
constexpr int summing_warp = 2;

__device__ int sum_at(int picture) {
  return (warp_side + picture / warp_side) * side + picture % warp_side;
}

__device__ int square_at(int picture) {
  return sum_at(picture) + 2 * side;
}

__device__ void add_pixels(const uint4* staged, int row, int4& sums) {
#pragma unroll
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const uint4 bytes = staged[chunk_at(row, chunk)];
    for (const unsigned word : {bytes.x, bytes.y, bytes.z, bytes.w}) {
      sums.x = __dp4a(word, 0x01010101U, static_cast<unsigned>(sums.x));
      sums.y = __dp4a(word, word, static_cast<unsigned>(sums.y));
    }
  }
}

// Four 8x16 matrices of bytes; each lane names one row.
__device__ uint4 load_matrices(const uint4* row) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return m;
}

// 16 pictures by 8, over 32 pixels.
__device__ void multiply_add(uint4 a, uint2 b, int4& sum) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+r"(sum.x), "+r"(sum.y), "+r"(sum.z), "+r"(sum.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
  const auto quarter = [](unsigned rows, unsigned columns, int& first, int& second) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(first), "+r"(second)
        : "r"(rows), "r"(columns));
  };
  quarter(a.x, b.x, sum.x, sum.y);
  quarter(a.y, b.x, sum.z, sum.w);
  quarter(a.z, b.y, sum.x, sum.y);
  quarter(a.w, b.y, sum.z, sum.w);
#endif
}

__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor) product_kernel(Correlation job) {
  __shared__ uint4 staged[stages][2][side * chunks];
  const int2 corner = corner_of(blockIdx.x);
  const bool diagonal = corner.x == corner.y;
  const int first_step = steps * blockIdx.y / job.splits;
  const int own_steps = steps * (blockIdx.y + 1) / job.splits - first_step;

  constexpr int copies = side * chunks / block_threads;
  const std::uint8_t* sources[2][copies];
#pragma unroll
  for (int i = 0; i < 2 * copies; ++i) {
    const int row = threadIdx.x / chunks + i % copies * (block_threads / chunks);
    const std::size_t picture = min((i < copies ? corner.x : corner.y) + row, job.count - 1);
    sources[i / copies][i % copies] = job.pictures + picture * picture_bytes + first_step * step_bytes +
                                      threadIdx.x % chunks * sizeof(uint4);
  }
  const auto fetch = [&](int step, int stage) {
#pragma unroll
    for (int i = 0; i < 2 * copies; ++i) {
      uint4* to = staged[stage][i / copies] + chunk_at(threadIdx.x / chunks, threadIdx.x % chunks);
      if (step >= own_steps || (diagonal && i == copies)) break;
      __pipeline_memcpy_async(to + i % copies * block_threads,
                              sources[i / copies][i % copies] + step * step_bytes, sizeof(uint4));
    }
    __pipeline_commit();
  };

  const int warp = threadIdx.x / warp_size;
  const int2 quarter = {warp / 2 * warp_side, warp % 2 * warp_side};
  const bool summing = diagonal && warp == summing_warp;
  int4 sums[warp_side / 16][warp_side / 8] = {};
  for (int step = 0; step < stages - 1; ++step) fetch(step, step);
  for (int round = 0; round < own_steps; round += stages) {
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      if (round + stage >= own_steps) break;
      __pipeline_wait_prior(stages - 2);
      __syncthreads();
      if (summing) {
        fetch(round + stage + stages - 1, (stage + stages - 1) % stages);
#pragma unroll
        for (int i = 0; i < side / warp_size; ++i)
          add_pixels(staged[stage][0], i * warp_size + lane(), sums[i][0]);
        continue;
      }
      uint4 rows[2][warp_side / 16], columns[2][warp_side / 16];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
#pragma unroll
        for (int i = 0; i < warp_side / 16; ++i) {
          const int at = chunk_at(lane() % 16, 2 * half + lane() / 16) + 16 * i * chunks;
          rows[half][i] = load_matrices(staged[stage][0] + quarter.x * chunks + at);
          columns[half][i] = load_matrices(staged[stage][diagonal ? 0 : 1] + quarter.y * chunks + at);
        }
      }
      fetch(round + stage + stages - 1, (stage + stages - 1) % stages);
#pragma unroll
      for (int half = 0; half < 2; ++half) {
#pragma unroll
        for (int i = 0; i < warp_side / 16; ++i) {
#pragma unroll
          for (int j = 0; j < warp_side / 16; ++j) {
            const uint4 b = columns[half][j];
            multiply_add(rows[half][i], {b.x, b.z}, sums[i][2 * j]);
            multiply_add(rows[half][i], {b.y, b.w}, sums[i][2 * j + 1]);
          }
        }
      }
    }
  }

  int* tile = job.products + (std::size_t{blockIdx.x} * job.splits + blockIdx.y) * side * side;
#pragma unroll
  for (int i = 0; i < warp_side / 16; ++i) {
    if (summing) {
      tile[sum_at(i * warp_size + lane())] = sums[i][0].x;
      tile[square_at(i * warp_size + lane())] = sums[i][0].y;
      continue;
    }
#pragma unroll
    for (int j = 0; j < warp_side / 8; ++j) {
      int* at = tile + (quarter.x + 16 * i + lane() / 4) * side + quarter.y + 8 * j + lane() % 4 * 2;
      *reinterpret_cast<int2*>(at) = {sums[i][j].x, sums[i][j].y};
      *reinterpret_cast<int2*>(at + 8 * side) = {sums[i][j].z, sums[i][j].w};
    }
  }
}

__device__ Moments moments_of(const Correlation& job, int picture) {
  const int column = picture / side;
  const int within = picture % side;
  const int* tile = job.products + std::size_t{side} * side * job.splits * (column * (column + 3) / 2);
  int sum = 0;
  int squares = 0;
#pragma unroll
  for (int split = 0; split < max_splits; ++split, tile += side * side) {
    if (split >= job.splits) continue;
    sum += __ldg(tile + sum_at(within));
    squares += __ldg(tile + square_at(within));
  }
  return moments(picture_bytes, sum, squares);
}

constexpr int pair_rows = 8;

// A thread takes one column of a few rows of a tile.
__global__ void __launch_bounds__(side) pair_kernel(Correlation job, float min_correlation,
                                                    CorrelatedPair* pairs, unsigned room, unsigned* found) {
  const int2 corner = corner_of(blockIdx.x);
  const int top = blockIdx.y * pair_rows;
  const int second = corner.y + threadIdx.x;
  __shared__ Moments firsts[pair_rows];
  if (threadIdx.x < pair_rows) firsts[threadIdx.x] = moments_of(job, corner.x + top + threadIdx.x);
  const int* column = job.products + (std::size_t{blockIdx.x} * job.splits * side + top) * side + threadIdx.x;
  int products[pair_rows] = {};
#pragma unroll
  for (int split = 0; split < max_splits; ++split) {
    if (split >= job.splits) continue;
#pragma unroll
    for (int row = 0; row < pair_rows; ++row) products[row] += __ldg(column + (split * side + row) * side);
  }
  const Moments own = moments_of(job, second);
  __syncthreads();
  if (second >= job.count) return;
#pragma unroll
  for (int row = 0; row < pair_rows; ++row) {
    const int first = corner.x + top + row;
    if (first >= second) break;
    const float correlation = pearson(picture_bytes, firsts[row], own, products[row]);
    if (correlation < min_correlation) continue;
    if (const unsigned index = atomicAdd(found, 1U); index < room)
      pairs[index] = {first, second, correlation};
  }
}

}  // namespace

int Correlation::best_splits(int tiles, int multiprocessors) {
  // A block costs its steps, plus about this many for filling the stages and for writing and reading its
  // sums.
  constexpr int overhead_steps = 16;
  const auto cost = [&](int splits) {
    return ceil_div(tiles * splits, multiprocessors * blocks_per_multiprocessor) *
           (steps / splits + overhead_steps);
  };
  int best = 1;
  for (int splits = 2; splits <= max_splits; ++splits) best = cost(splits) < cost(best) ? splits : best;
  return best;
}

void sum_products(const Correlation& job, cudaStream_t stream) {
  product_kernel<<<dim3(job.tiles(), job.splits), block_threads, 0, stream>>>(job);
  check_launch();
}

void find_pairs(const Correlation& job, float min_correlation, CorrelatedPair* pairs, unsigned room,
                unsigned* found, cudaStream_t stream) {
  pair_kernel<<<dim3(job.tiles(), side / pair_rows), side, 0, stream>>>(job, min_correlation, pairs, room,
                                                                        found);
  check_launch();
}

}  // namespace ocelli::cuda
