#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

// glibc keeps up to eight arenas a core, each as large as it has ever been, so cameras that come and go would
// raise resident memory for thousands of connections.
namespace ocelli {

// To one a core, unless the operator has set a number. Call it before any thread starts.
inline void limit_arenas() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  if (std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  mallopt(M_ARENA_MAX, std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 8, 64));
  // NOLINTEND(concurrency-mt-unsafe)
}

// Gives the heap's free pages back to the system. One thread at a time.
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
