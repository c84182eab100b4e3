#include "cuda/runtime/graph.h"

#include <exception>

#include "cuda/runtime/check.h"

namespace ocelli::cuda {

Graph::Graph(const Stream& stream, const std::function<void()>& launches) {
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  std::exception_ptr failure;
  try {
    launches();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream.get(), &graph);
  const Owner<cudaGraph_t, cudaGraphDestroy> recorded(graph);
  if (failure) {
    cudaGetLastError();
    std::rethrow_exception(failure);
  }
  check(ended);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph));
  executable_.reset(executable);
  check(cudaGraphUpload(executable, stream.get()));
}

void Graph::launch(const Stream& stream) const {
  check(cudaGraphLaunch(executable_.get(), stream.get()));
}

}  // namespace ocelli::cuda
