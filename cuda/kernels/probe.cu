#include "cuda/kernels/probe.h"

namespace ocelli::cuda {
namespace {

__global__ void nothing() {}

}  // namespace

bool has_kernels() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, nothing);
  return cudaGetLastError() == cudaSuccess;
}

}  // namespace ocelli::cuda
