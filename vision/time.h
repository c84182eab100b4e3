#pragma once

#include <chrono>

namespace ocelli {

using MediaTime = std::chrono::microseconds;  // a position in a stream; models and durations run on it
using Seconds = std::chrono::duration<double>;
using Instant = std::chrono::steady_clock::time_point;  // watchdogs and latency
using UtcTime = std::chrono::system_clock::time_point;  // what events carry

}  // namespace ocelli
