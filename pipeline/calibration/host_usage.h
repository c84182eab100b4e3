#pragma once

#include "vision/cpu_time.h"

namespace ocelli {

// Resident, after handing freed memory back to the system, so that two readings differ by what is really
// held.
double held_bytes();

struct HostUsage {
  Seconds cpu{};       // this process's
  Seconds idle_cpu{};  // of the cores that it may run on, since boot; 0 where the system does not say
  double resident_bytes = 0;
  double available_bytes = 0;  // on the whole machine; 0 where the system does not say
  double descriptors = 0;
  double descriptor_limit = 0;
};

HostUsage host_usage();

}  // namespace ocelli
