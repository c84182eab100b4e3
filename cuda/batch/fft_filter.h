#pragma once

#include <memory>
#include <span>

#include "cuda/kernels/filter.h"

namespace ocelli::cuda {

// Convolution through cuFFT, which is loaded only when the first of these is made. One thread at a time.
class FftFilter {
 public:
  // Throws `unsupported`, with the fix, where cuFFT is missing. All its work goes to `stream`.
  explicit FftFilter(cudaStream_t stream);
  ~FftFilter();

  void filter(std::span<const FilterTask> tasks) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::cuda
