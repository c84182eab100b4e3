// What surrounds the transforms of FFT convolution. A thread takes one column of a few rows of a sheet. The
// sheets stay in the L2 cache, whose bandwidth bounds it.

#include "cuda/kernels/border.cuh"
#include "cuda/kernels/fft_tiles.h"
#include "cuda/runtime/check.h"

namespace ocelli::cuda {
namespace {

constexpr int side = FftSheets::side;
constexpr int block_rows = 8;

// Rounds to the nearest gray level, ties to even, and saturates.
__device__ std::uint32_t to_gray(float value) {
  std::uint32_t gray;
  asm("cvt.rni.u8.f32 %0, %1;" : "=r"(gray) : "f"(value));
  return gray;
}

// Where the output of a sheet's real (0) or imaginary (1) tile starts. Past the last tile, below the picture.
__device__ int2 corner_of(const FilterTask& task, const FftSheets::Sheet& sheet, int part) {
  const int tile = sheet.first_tile + part;
  const int across = FftSheets::grid(task).width;
  const Size yield = FftSheets::yield(task.shape);
  return {tile % across * yield.width, tile / across * yield.height};
}

__global__ void __launch_bounds__(side) gather_kernel(const __grid_constant__ FftSheets group) {
  const int index = blockIdx.y;
  const FftSheets::Sheet sheet = group.sheets[index];
  const FilterTask task = group.tasks[sheet.task];
  const bool used = index < group.count;
  const bool kernel = index == sheet.kernel_sheet;
  const int x = threadIdx.x;
  const int top = blockIdx.x * block_rows;
  const FilterShape& shape = task.shape;
  float values[2][block_rows] = {};
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int2 corner = corner_of(task, sheet, part);
    if (!used || kernel || corner.y >= task.from.size.height) continue;
    const int column = reflect(corner.x - shape.left + x, task.from.size.width);
#pragma unroll
    for (int row = 0; row < block_rows; ++row) {
      const int y = reflect(corner.y - shape.top + top + row, task.from.size.height);
      values[part][row] = __ldg(task.from.row(y) + column);
    }
  }
#pragma unroll
  for (int row = 0; row < block_rows; ++row) {
    if (used && kernel && x < shape.columns && top + row < shape.rows) {
      // cuFFT leaves a round trip larger by the number of points.
      values[0][row] = task.weights[(top + row) * shape.columns + x] / (side * side);
    }
    group.data[(index * side + top + row) * side + x] = {values[0][row], values[1][row]};
  }
}

// By the conjugate, since filtering correlates.
__global__ void __launch_bounds__(side) multiply_kernel(const __grid_constant__ FftSheets group) {
  const int kernel_sheet = group.sheets[blockIdx.y].kernel_sheet;
  if (kernel_sheet == blockIdx.y) return;
  const int first = blockIdx.x * block_rows * side + threadIdx.x;
  float2* sheet = group.data + blockIdx.y * side * side + first;
  float2 values[block_rows];
#pragma unroll
  for (int row = 0; row < block_rows; ++row) {
    const float2 k = __ldg(group.data + kernel_sheet * side * side + first + row * side);
    const float2 v = sheet[row * side];
    values[row] = {v.x * k.x + v.y * k.y, v.y * k.x - v.x * k.y};
  }
#pragma unroll
  for (int row = 0; row < block_rows; ++row) sheet[row * side] = values[row];
}

__global__ void __launch_bounds__(side) scatter_kernel(const __grid_constant__ FftSheets group) {
  const int index = blockIdx.y;
  const FftSheets::Sheet sheet = group.sheets[index];
  const FilterTask task = group.tasks[sheet.task];
  const int x = threadIdx.x;
  const int top = blockIdx.x * block_rows;
  const Size yield = FftSheets::yield(task.shape);
  if (index == sheet.kernel_sheet || x >= yield.width || top >= yield.height) return;
  const int2 corners[2] = {corner_of(task, sheet, 0), corner_of(task, sheet, 1)};
#pragma unroll
  for (int row = 0; row < block_rows; ++row) {
    const float2 value = __ldg(group.data + (index * side + top + row) * side + x);
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      const int2 at = {corners[part].x + x, corners[part].y + top + row};
      if (top + row >= yield.height || at.x >= task.from.size.width || at.y >= task.from.size.height)
        continue;
      task.to[at.y * task.from.pitch_bytes() + at.x] = to_gray(part == 0 ? value.x : value.y);
    }
  }
}

}  // namespace

void gather_tiles(const FftSheets& group, cudaStream_t stream) {
  gather_kernel<<<dim3(side / block_rows, FftSheets::capacity), side, 0, stream>>>(group);
  check_launch();
}

void multiply_spectra(const FftSheets& group, cudaStream_t stream) {
  multiply_kernel<<<dim3(side / block_rows, group.count), side, 0, stream>>>(group);
  check_launch();
}

void scatter_tiles(const FftSheets& group, cudaStream_t stream) {
  scatter_kernel<<<dim3(side / block_rows, group.count), side, 0, stream>>>(group);
  check_launch();
}

}  // namespace ocelli::cuda
