#pragma once

#include <ctime>

#include "vision/time.h"

namespace ocelli {

// Since the start of a process or a thread, given by its clock, such as CLOCK_THREAD_CPUTIME_ID.
inline Seconds cpu_time_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

inline Seconds process_cpu_time() {
  return cpu_time_of(CLOCK_PROCESS_CPUTIME_ID);
}

}  // namespace ocelli
