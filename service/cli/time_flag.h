#pragma once

#include <string>

#include "vision/time.h"

namespace ocelli::cli {

// A date, with or without a time and an offset from UTC, or how long before `now`: 90s, 15m, 2h or 7d. Throws
// UsageError, naming `flag`.
UtcTime parse_time_flag(const std::string& flag, const std::string& text, UtcTime now);

}  // namespace ocelli::cli
