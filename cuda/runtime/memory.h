#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "cuda/runtime/owner.h"

namespace ocelli::cuda {

// Every allocation of device or pinned memory in this process is counted, so that steady flow can be shown to
// make none.
void count_allocation();
std::uint64_t allocation_count();

void* allocate_device(std::size_t bytes);
void* allocate_pinned(std::size_t bytes);

// Freeing either kind waits for the whole device, so these live as long as the device does.
template <typename T, auto Allocate, auto Free>
class Buffer {
 public:
  explicit Buffer(std::size_t size) : data_(static_cast<T*>(Allocate(size * sizeof(T)))), size_(size) {}

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  Owner<T*, Free> data_;
  std::size_t size_;
};

template <typename T>
using DeviceBuffer = Buffer<T, allocate_device, cudaFree>;
template <typename T>
using PinnedBuffer = Buffer<T, allocate_pinned, cudaFreeHost>;

struct FreeOnStream {
  cudaStream_t stream = nullptr;
  void operator()(void* memory) const { cudaFreeAsync(memory, stream); }
};

// Usable by what follows on its stream, and given back after what precedes on it.
template <typename T>
using Pooled = std::unique_ptr<T, FreeOnStream>;

// Stream-ordered device memory: taking and giving back wait for nothing. It keeps what it gets back.
class MemoryPool {
 public:
  explicit MemoryPool(int ordinal);

  template <typename T>
  Pooled<T> take(std::size_t count, cudaStream_t stream) const {
    return {static_cast<T*>(take_bytes(count * sizeof(T), stream)), {stream}};
  }
  // Held and not in use.
  std::size_t spare_bytes() const;

 private:
  void* take_bytes(std::size_t bytes, cudaStream_t stream) const;

  Owner<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace ocelli::cuda
