#pragma once

#include <vector>

#include "cuda/kernels/looks.h"

namespace ocelli::cuda {

// Runs a network between tensors that it owns, on the stream that it was made for. Cutting looks and reading
// heads are the detector's, so another engine, such as TensorRT, needs no more than this. One thread at a
// time.
class InferenceEngine {
 public:
  virtual ~InferenceEngine() = default;

  // The most looks at once, up to max_batch_looks.
  virtual int batch() const = 0;
  virtual TensorView input() const = 0;
  virtual std::vector<HeadViews> heads() const = 0;
  // Starts on the input's first `looks` looks. It may spoil the input.
  virtual void enqueue(int looks) = 0;
};

}  // namespace ocelli::cuda
