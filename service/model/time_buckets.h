#pragma once

#include <absl/time/time.h>

#include <vector>

#include "ocelli/v1/counts.pb.h"
#include "vision/time.h"

namespace ocelli {

// The finest that counts are stored by. Every time zone's offset from UTC is a multiple of it.
inline constexpr std::chrono::minutes count_slot{5};
inline constexpr int max_buckets = 10'000;  // more than the hours of a year

// The edges of the buckets that cover the time from `start` to `end`, by the wall clock of `zone`. So an hour
// that daylight saving repeats is two buckets, and such a day lasts 25 hours. Throws InvalidSetting for too
// many.
std::vector<UtcTime> bucket_edges(UtcTime start, UtcTime end, v1::GetCountsRequest::Interval interval,
                                  const absl::TimeZone& zone);

}  // namespace ocelli
