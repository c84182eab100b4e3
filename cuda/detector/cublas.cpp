#include "cuda/detector/cublas.h"

#include <cublas_v2.h>
#include <fmt/core.h>

#include "cuda/runtime/shared_library.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

struct Api {
  // The header overloads the name for C++.
  using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                              const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);

  SharedLibrary library{fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR),
                        "a model on a GPU needs cuBLAS from the CUDA toolkit"};
  decltype(&cublasCreate) create = library.find<decltype(cublasCreate)>("cublasCreate_v2");
  decltype(&cublasDestroy) destroy = library.find<decltype(cublasDestroy)>("cublasDestroy_v2");
  decltype(&cublasSetStream) set_stream = library.find<decltype(cublasSetStream)>("cublasSetStream_v2");
  decltype(&cublasSetWorkspace) set_workspace =
      library.find<decltype(cublasSetWorkspace)>("cublasSetWorkspace_v2");
  decltype(&cublasGetStatusName) name = library.find<decltype(cublasGetStatusName)>("cublasGetStatusName");
  Gemm* gemm = library.find<Gemm>("cublasGemmEx");
};

const Api& api() {
  static const Api loaded;
  return loaded;
}

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::resource_exhausted : ErrorCode::unsupported,
              fmt::format("cuBLAS cannot run the model: {}", api().name(status)));
}

}  // namespace

void Cublas::Destroy::operator()(cublasContext* handle) const {
  api().destroy(handle);
}

Cublas::Cublas(cudaStream_t stream, std::span<std::byte> workspace) {
  cublasHandle_t handle = nullptr;
  check_cublas(api().create(&handle));
  handle_.reset(handle);
  check_cublas(api().set_stream(handle, stream));
  check_cublas(api().set_workspace(handle, workspace.data(), workspace.size()));
}

void Cublas::convolve(const __half* weights, TensorView from, TensorView to, int looks) const {
  const float one = 1;
  const float zero = 0;
  // To cuBLAS, which goes column by column, each pixel is a column.
  check_cublas(api().gemm(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, to.channels,
                          static_cast<int>(looks * to.size.pixels()), from.channels, &one, weights,
                          CUDA_R_16F, from.channels, from.data, CUDA_R_16F, from.pitch, &zero, to.data,
                          CUDA_R_16F, to.pitch, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

}  // namespace ocelli::cuda
