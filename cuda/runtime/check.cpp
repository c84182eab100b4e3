#include "cuda/runtime/check.h"

#include <fmt/core.h>

#include <filesystem>

#include "vision/error.h"

namespace ocelli::cuda {

void check(cudaError_t status, std::source_location where) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  if (status == cudaErrorMemoryAllocation) throw Error(ErrorCode::resource_exhausted, "out of GPU memory");
  throw Error(
      ErrorCode::device_failed,
      fmt::format("the GPU failed: {} ({} at {}:{})", cudaGetErrorString(status), cudaGetErrorName(status),
                  std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

}  // namespace ocelli::cuda
