#pragma once

#include <functional>

#include "cuda/runtime/stream.h"

namespace ocelli::cuda {

// Many launches for the price of one.
class Graph {
 public:
  // Records, and does not run, what `launches` puts on the stream.
  Graph(const Stream& stream, const std::function<void()>& launches);

  void launch(const Stream& stream) const;

 private:
  Owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace ocelli::cuda
