#pragma once

#include <cuda_runtime_api.h>

#include <source_location>

namespace ocelli::cuda {

// Throws `resource_exhausted` for lack of memory, and `device_failed`, with the place, for any other failure.
void check(cudaError_t status, std::source_location where = std::source_location::current());

inline void check_launch(std::source_location where = std::source_location::current()) {
  check(cudaGetLastError(), where);
}

}  // namespace ocelli::cuda
