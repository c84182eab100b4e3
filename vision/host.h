#pragma once

#include <cstddef>

namespace ocelli {

// What this process may use of the machine, with its CPU affinity and cgroup limits taken into account.
struct HostLimits {
  double cores = 1;
  std::size_t memory_bytes = 0;
};

HostLimits host_limits();

// Threads that keep every available core busy.
int host_threads();

}  // namespace ocelli
