// The bare product of the thumbnails with themselves, in 8 bits: no moments, no threshold, no list of pairs.
#include <cublas_v2.h>
#include <fmt/core.h>

#include "bench/harness/timing.h"
#include "bench/subjects/subjects.h"
#include "bench/subjects/work.h"
#include "cuda/runtime/check.h"
#include "cuda/runtime/gpu.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/shared_library.h"

namespace ocelli::bench {
namespace {

// The header overloads cublasGemmEx, so its type cannot be taken from there.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                              const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);

void check_cublas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(ErrorCode::unsupported, fmt::format("{} returns {}", call, static_cast<int>(status)));
}

}  // namespace

void measure_cublas(Session& session) {
  constexpr const char* remedy = "install the CUDA toolkit's cuBLAS";
  cuda::Gpu::open(session.options().gpu);
  const cuda::SharedLibrary dependency(fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR), remedy);
  const cuda::SharedLibrary library(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR), remedy);
  GemmEx* const gemm = library.find<GemmEx>("cublasGemmEx");
  cublasHandle_t handle = nullptr;  // lasts as long as this subject's process
  check_cublas(library.find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle), "cublasCreate");

  for (const int count : correlation_counts) {
    session.cell({"correlation", "cublas", std::to_string(count), "kernels"}, [&](Record& record) {
      const std::vector<std::uint8_t> thumbnails = session.footage().thumbnails(count);
      const cuda::DeviceBuffer<std::uint8_t> pictures(thumbnails.size());
      const cuda::DeviceBuffer<std::int32_t> products(Size{count, count}.pixels());
      cuda::check(cudaMemcpy(pictures.data(), thumbnails.data(), thumbnails.size(), cudaMemcpyHostToDevice));
      const auto run = [&](std::int64_t times) {
        constexpr int pixels = thumbnail_layout.bytes();
        const std::int32_t one = 1;
        const std::int32_t zero = 0;
        while (times-- > 0) {
          check_cublas(gemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, count, count, pixels, &one, pictures.data(),
                            CUDA_R_8I, pixels, pictures.data(), CUDA_R_8I, pixels, &zero, products.data(),
                            CUDA_R_32I, count, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
                       "cublasGemmEx");
        }
        cuda::check(cudaDeviceSynchronize());
      };
      run(2);
      record.values["seconds"] = seconds_each(session.options().cell / 2, run);
    });
  }
}

}  // namespace ocelli::bench
