#pragma once

#include <chrono>
#include <cstdint>

#include "ocelli/v1/counted.pb.h"
#include "service/model/time_buckets.h"
#include "service/store/event_table.h"

// What the reader and the writer of the tables of counts agree on.
namespace ocelli {

inline constexpr int slots_per_hour = std::chrono::hours(1) / count_slot;

// Since 1970.
inline std::int64_t hour_of(UtcTime time) {
  return std::chrono::floor<std::chrono::hours>(time.time_since_epoch()).count();
}

inline UtcTime start_of_hour(std::int64_t hour) {
  return UtcTime(std::chrono::hours(hour));
}

}  // namespace ocelli
