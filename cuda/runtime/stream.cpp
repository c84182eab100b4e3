#include "cuda/runtime/stream.h"

#include "cuda/runtime/check.h"

namespace ocelli::cuda {

Event::Event(Use use) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, (use == Use::waiting ? cudaEventBlockingSync : 0) |
                                             (use == Use::polling ? cudaEventDisableTiming : 0)));
  event_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  check(cudaEventRecord(get(), stream));
}

bool Event::reached() const {
  const cudaError_t status = cudaEventQuery(get());
  if (status == cudaErrorNotReady) return false;
  check(status);
  return true;
}

void Event::wait() const {
  check(cudaEventSynchronize(get()));
}

Seconds Event::since(const Event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.get(), get()));
  return std::chrono::duration<float, std::milli>(milliseconds);
}

Stream::Stream(Urgency urgency) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgency == Urgency::urgent ? -1 : 0));
  stream_.reset(stream);
}

void Stream::follow(const Event& event) const {
  check(cudaStreamWaitEvent(get(), event.get(), 0));
}

void Stream::wait() const {
  check(cudaStreamSynchronize(get()));
}

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, get()));
}

void Stream::clear(void* device_memory, std::size_t bytes) const {
  check(cudaMemsetAsync(device_memory, 0, bytes, get()));
}

}  // namespace ocelli::cuda
