#pragma once

#include <memory>
#include <span>

#include "cuda/detector/cudnn_api.h"
#include "cuda/kernels/tensor.h"
#include "vision/network/network.h"

namespace ocelli::cuda {

// Layers with a window, by cuDNN, which is loaded at run time. Both tensors must be packed.
class Cudnn {
 public:
  using Owned = std::unique_ptr<void, cudnn::Destroy*>;

  // Throws `unsupported`, with the fix, if the library is missing. The workspace is on the device.
  Cudnn(cudaStream_t stream, std::span<std::byte> workspace);

  // Without the bias. The weights go by output channel, row, column and input channel.
  void convolve(const Layer& layer, const __half* weights, TensorView from, TensorView to, int looks) const;
  void max_pool(const Layer& layer, TensorView from, TensorView to, int looks) const;

 private:
  Owned handle_;
  std::span<std::byte> workspace_;
};

}  // namespace ocelli::cuda
