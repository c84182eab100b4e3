#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <span>

#include "cuda/kernels/tensor.h"

struct cublasContext;

namespace ocelli::cuda {

// Convolutions of one pixel are products of matrices. cuBLAS, which is loaded at run time, makes those also
// between parts of wider tensors.
class Cublas {
 public:
  // Throws `unsupported`, with the fix, if the library is missing. The workspace is on the device.
  Cublas(cudaStream_t stream, std::span<std::byte> workspace);

  // Without the bias. The weights go by output channel and input channel.
  void convolve(const __half* weights, TensorView from, TensorView to, int looks) const;

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
  };

  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace ocelli::cuda
