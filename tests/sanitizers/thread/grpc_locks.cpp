// gRPC's libraries are not instrumented, so ThreadSanitizer misses the order that their own locks give. These
// functions take the place of gRPC's and Abseil's. Each calls the real one, and reports that order.
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

#include "real_function.h"

namespace {

grpc_event completed(grpc_event event) {
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

// As REAL, for a C++ function, which is looked up under the mangled name of the one that calls this.
template <typename Function>
[[gnu::noinline]] Function* real_mangled() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

}  // namespace

void absl::Mutex::Lock() {
  static auto* const real = real_mangled<void(Mutex*)>();
  real(this);
  __tsan_acquire(this);
}

void absl::Mutex::Unlock() {
  static auto* const real = real_mangled<void(Mutex*)>();
  __tsan_release(this);
  real(this);
}

void absl::CondVar::Wait(Mutex* mu) {
  static auto* const real = real_mangled<void(CondVar*, Mutex*)>();
  __tsan_release(mu);
  real(this, mu);
  __tsan_acquire(mu);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mu, absl::Time deadline) {
  static auto* const real = real_mangled<bool(CondVar*, Mutex*, absl::Time)>();
  __tsan_release(mu);
  const bool timed_out = real(this, mu, deadline);
  __tsan_acquire(mu);
  return timed_out;
}

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  __tsan_release(tag);
  return REAL(grpc_call_start_batch)(call, ops, nops, tag, reserved);
}

// No public header declares this one. Every event reaches its queue through it.
struct grpc_cq_completion;  // NOLINT(readability-identifier-naming): the name is gRPC's
void grpc_cq_end_op(grpc_completion_queue* cq, void* tag, absl::Status error,
                    void (*done)(void*, grpc_cq_completion*), void* done_arg, grpc_cq_completion* storage,
                    bool internal) {
  static auto* const real = real_mangled<decltype(grpc_cq_end_op)>();
  __tsan_release(tag);
  real(cq, tag, std::move(error), done, done_arg, storage, internal);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline, void* reserved) {
  return completed(REAL(grpc_completion_queue_next)(cq, deadline, reserved));
}

grpc_event grpc_completion_queue_pluck(grpc_completion_queue* cq, void* tag, gpr_timespec deadline,
                                       void* reserved) {
  return completed(REAL(grpc_completion_queue_pluck)(cq, tag, deadline, reserved));
}
