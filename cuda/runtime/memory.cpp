#include "cuda/runtime/memory.h"

#include <fmt/core.h>

#include <atomic>

#include "cuda/runtime/check.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

std::atomic<std::uint64_t> allocations{0};

}  // namespace

void count_allocation() {
  ++allocations;
}

std::uint64_t allocation_count() {
  return allocations;
}

void* allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  count_allocation();
  return memory;
}

void* allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw Error(ErrorCode::resource_exhausted, fmt::format("cannot pin {} MiB of host memory", bytes >> 20));
  }
  check(status);
  count_allocation();
  return memory;
}

MemoryPool::MemoryPool(int ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties));
  pool_.reset(pool);
  std::uint64_t keep_everything = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
}

void* MemoryPool::take_bytes(std::size_t bytes, cudaStream_t stream) const {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream));
  count_allocation();
  return memory;
}

std::size_t MemoryPool::spare_bytes() const {
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
  // In this order, since another thread may take more in between and the pool only grows.
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used));
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved));
  return reserved - used;
}

}  // namespace ocelli::cuda
