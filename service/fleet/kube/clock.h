#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "vision/time.h"

namespace ocelli::kube {

using Clock = std::function<Instant()>;

// Unlike the steady clock, this goes on while the machine sleeps, as Leases do. The two cannot be compared.
Instant since_boot();

// False if it was cut short by `stop`.
bool sleep_for(Seconds span, const std::stop_token& stop);

// Between half of `span` and all of it, so that a fleet does not call in step.
Seconds jittered(Seconds span);

// The time of day as a Lease holds it: RFC 3339, with exactly six decimals.
std::string micro_time_now();

}  // namespace ocelli::kube
