#pragma once

#include <malloc.h>

#include <chrono>

namespace ocelli {

// Gives the heap's free pages back to the system. glibc keeps up to eight arenas a core, each as large as it
// has ever been, so cameras that come and go would raise resident memory for thousands of connections. One
// thread at a time.
class HeapTrimmer {
 public:
  // Does nothing if that would take more than a 200th of the time.
  void trim() {
    constexpr int rest = 200;
    const auto start = Clock::now();
    if (start < next_) return;
    malloc_trim(0);
    next_ = start + rest * (Clock::now() - start);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_;
};

}  // namespace ocelli
