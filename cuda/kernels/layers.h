#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/tensor.h"
#include "vision/network/network.h"

// What cuDNN and cuBLAS leave undone of a network, or do slowly.
namespace ocelli::cuda {

// What follows a convolution's sum.
struct Epilogue {
  const float* bias = nullptr;  // on the device, for each channel; null adds none
  Activation activation = Activation::none;
  float slope = 0;
};

// to = activation(from + bias) + addend. `to` may be `from`, or twice as wide and high, which repeats pixels.
struct PointwiseTask {
  TensorView from;
  TensorView to;
  Epilogue epilogue;
  TensorView addend;  // if it has data
};

void apply_pointwise(const PointwiseTask& task, int looks, cudaStream_t stream);

// A depthwise convolution of 3x3 pixels and its epilogue, in one pass.
struct DepthwiseTask {
  TensorView from;
  TensorView to;
  int stride = 1;                  // or 2
  const float* weights = nullptr;  // on the device, by row, column and channel
  Epilogue epilogue;
};

void convolve_depthwise(const DepthwiseTask& task, int looks, cudaStream_t stream);

}  // namespace ocelli::cuda
