#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <thread>
#include <utility>

// glibc keeps up to eight arenas a core, each as large as it has ever been, so cameras that come and go would
// raise resident memory for thousands of connections.
namespace ocelli {

// Keeps the arenas to one a core, unless the operator has set a number. Call it before any thread starts.
inline void tune_heap() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  // By default the top of an arena goes back to the system from 128 KiB on. The results of one batch are more
  // than that, so each would be freed with a system call, and the next would fault its pages in again.
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);  // glibc stops raising this one once the other is set
  if (std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  mallopt(M_ARENA_MAX, std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 8, 64));
  // NOLINTEND(concurrency-mt-unsafe)
}

// Gives the heap's free pages back to the system. One thread at a time.
class HeapTrimmer {
 public:
  // Call it every second. `changes` rises as cameras connect and disconnect, and the memory of each is free
  // within a few calls. Trimming locks one arena after another, for tens of milliseconds in all, so it is
  // done only after changes, and takes at most a 200th of the time.
  void trim(std::uint64_t changes) {
    constexpr int trims_after_change = 2;
    constexpr int rest = 200;
    if (std::exchange(changes_, changes) != changes) owed_ = trims_after_change;
    const auto start = Clock::now();
    if (owed_ == 0 || start < next_) return;
    --owed_;
    malloc_trim(0);
    next_ = start + rest * (Clock::now() - start);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::uint64_t changes_ = 0;
  int owed_ = 0;
  Clock::time_point next_;
};

}  // namespace ocelli
