#pragma once

#include <cuda_runtime_api.h>

#include "cuda/runtime/owner.h"
#include "vision/time.h"

namespace ocelli::cuda {

// A point in a stream.
class Event {
 public:
  // Waiting for the first sleeps. The others spare the host an interrupt each time, and waiting for them
  // spins. The last has no time.
  enum class Use { waiting, timing, polling };

  Event() : Event(Use::timing) {}
  explicit Event(Use use);

  cudaEvent_t get() const { return event_.get(); }
  void record(cudaStream_t stream) const;
  bool reached() const;
  void wait() const;
  // Negative if `earlier` came later. Neither is for polling, and both have been reached.
  Seconds since(const Event& earlier) const;

 private:
  Owner<cudaEvent_t, cudaEventDestroy> event_;
};

// A stream that never synchronises with the default one.
class Stream {
 public:
  // An urgent stream's kernels take the next multiprocessors that come free.
  enum class Urgency { normal, urgent };

  Stream() : Stream(Urgency::normal) {}
  explicit Stream(Urgency urgency);

  cudaStream_t get() const { return stream_.get(); }
  void follow(const Event& event) const;
  void wait() const;
  // Either side may be host or device memory. Copying to pageable memory waits for the stream.
  void copy(void* to, const void* from, std::size_t bytes) const;
  void clear(void* device_memory, std::size_t bytes) const;

 private:
  Owner<cudaStream_t, cudaStreamDestroy> stream_;
};

}  // namespace ocelli::cuda
