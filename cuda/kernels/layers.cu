// A thread takes a group of eight channels: of one pixel in the pointwise kernel, and of a few pixels one
// under another in the depthwise one, which so reads each row of its input once. Neighbouring threads take
// neighbouring channels and then pixels. Memory bounds both.

#include "cuda/kernels/layers.h"
#include "cuda/kernels/tensor.cuh"
#include "cuda/runtime/check.h"

namespace ocelli::cuda {
namespace {

constexpr int depthwise_rows = 4;

__device__ float sigmoid(float x) {
  return __fdividef(1, 1 + __expf(-x));
}

__device__ void activate(Floats& sums, const Epilogue& epilogue) {
#pragma unroll
  for (float& x : sums.values) {
    if (epilogue.activation == Activation::silu) x *= sigmoid(x);
    if (epilogue.activation == Activation::sigmoid) x = sigmoid(x);
    if (epilogue.activation == Activation::leaky_relu && x < 0) x *= epilogue.slope;
  }
}

__global__ void __launch_bounds__(tensor_threads) pointwise_kernel(PointwiseTask task, unsigned units) {
  const unsigned unit = blockIdx.x * tensor_threads + threadIdx.x;
  if (unit >= units) return;
  const unsigned groups = task.to.channels / channel_group;
  const unsigned channel = unit % groups * channel_group;
  const unsigned pixel = unit / groups;
  const unsigned width = task.to.size.width;
  // Looks lie one under another, so rows can be counted through them all.
  const unsigned source =
      width == task.from.size.width ? pixel : pixel / width / 2 * (width / 2) + pixel % width / 2;

  Floats floats = Floats::at(task.from.pixel(source) + channel);
  if (task.epilogue.bias) floats.add(Floats::at(task.epilogue.bias + channel));
  activate(floats, task.epilogue);
  if (task.addend.data) floats.add(Floats::at(task.addend.pixel(pixel) + channel));
  floats.store(task.to.pixel(pixel) + channel);
}

template <int stride>
__global__ void __launch_bounds__(tensor_threads) depthwise_kernel(DepthwiseTask task, unsigned units) {
  unsigned unit = blockIdx.x * tensor_threads + threadIdx.x;
  if (unit >= units) return;
  const auto next = [&](unsigned count) {
    const int place = static_cast<int>(unit % count);
    unit /= count;
    return place;
  };
  const Size in = task.from.size;
  const Size out = task.to.size;
  const int channel = next(task.to.channels / channel_group) * channel_group;
  const int x = next(out.width);
  const int top = next(ceil_div(out.height, depthwise_rows)) * depthwise_rows;
  const __half* from = task.from.pixel(unit * in.pixels()) + channel;

  Floats sums[depthwise_rows];
#pragma unroll
  for (Floats& sum : sums) sum = Floats::at(task.epilogue.bias + channel);

  constexpr int input_rows = (depthwise_rows - 1) * stride + 3;
#pragma unroll
  for (int dx = 0; dx < 3; ++dx) {
    const int column = x * stride + dx - 1;
    Halves pixels[input_rows];
#pragma unroll
    for (int i = 0; i < input_rows; ++i) {
      const int row = top * stride + i - 1;
      const bool inside = column >= 0 && column < in.width && row >= 0 && row < in.height;
      pixels[i] = inside ? Halves::at(from + (row * in.width + column) * task.from.pitch) : Halves{};
    }
#pragma unroll
    for (int dy = 0; dy < 3; ++dy) {
      const Floats weights = Floats::at(task.weights + (dy * 3 + dx) * task.to.channels + channel);
#pragma unroll
      for (int y = 0; y < depthwise_rows; ++y) {
        const Floats pixel = Floats::of(pixels[y * stride + dy]);
#pragma unroll
        for (int i = 0; i < channel_group; ++i) sums[y].values[i] += weights.values[i] * pixel.values[i];
      }
    }
  }
#pragma unroll
  for (int y = 0; y < depthwise_rows; ++y) {
    if (top + y >= out.height) break;
    activate(sums[y], task.epilogue);
    sums[y].store(task.to.pixel(unit * out.pixels() + (top + y) * out.width + x) + channel);
  }
}

template <typename Task>
void launch(void (*kernel)(Task, unsigned), const Task& task, std::int64_t pixels, cudaStream_t stream) {
  const auto units = static_cast<unsigned>(pixels * task.to.channels / channel_group);
  kernel<<<ceil_div<unsigned>(units, tensor_threads), tensor_threads, 0, stream>>>(task, units);
  check_launch();
}

}  // namespace

void apply_pointwise(const PointwiseTask& task, int looks, cudaStream_t stream) {
  launch(pointwise_kernel, task, looks * task.to.size.pixels(), stream);
}

void convolve_depthwise(const DepthwiseTask& task, int looks, cudaStream_t stream) {
  const Size strips{task.to.size.width, ceil_div(task.to.size.height, depthwise_rows)};
  launch(task.stride == 1 ? depthwise_kernel<1> : depthwise_kernel<2>, task, looks * strips.pixels(), stream);
}

}  // namespace ocelli::cuda
