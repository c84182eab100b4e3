#include "service/model/time_buckets.h"

#include <fmt/core.h>

#include "vision/settings.h"

namespace ocelli {
namespace {

using Request = v1::GetCountsRequest;

// A run of slots that share this is one bucket. Below a day the offset is part of it, which keeps the two
// passes of a repeated hour apart.
std::pair<absl::CivilMinute, int> bucket_of(UtcTime time, Request::Interval interval,
                                            const absl::TimeZone& zone) {
  const auto local = zone.At(absl::FromChrono(time));
  const absl::CivilMinute minute(local.cs);
  const absl::CivilDay day(local.cs);
  switch (interval) {
    case Request::FIVE_MINUTES:
      return {minute - minute.minute() % 5, local.offset};
    case Request::QUARTER_HOUR:
      return {minute - minute.minute() % 15, local.offset};
    case Request::DAY:
      return {day, 0};
    case Request::WEEK:
      return {absl::PrevWeekday(day + 1, absl::Weekday::monday), 0};
    case Request::MONTH:
      return {absl::CivilMonth(day), 0};
    default:
      return {absl::CivilHour(minute), local.offset};
  }
}

}  // namespace

std::vector<UtcTime> bucket_edges(UtcTime start, UtcTime end, Request::Interval interval,
                                  const absl::TimeZone& zone) {
  const auto bucket = [&](UtcTime time) { return bucket_of(time, interval, zone); };
  // The furthest slot of the same bucket in one direction. A long one is crossed in long steps.
  const auto last_slot = [&](UtcTime slot, int direction) {
    const auto own = bucket(slot);
    for (const std::chrono::minutes step : {144 * count_slot, 12 * count_slot, count_slot}) {
      while (bucket(slot + direction * step) == own) slot += direction * step;
    }
    return slot;
  };
  const UtcTime first = start - start.time_since_epoch() % count_slot;
  std::vector<UtcTime> edges{last_slot(first, -1)};
  do {
    if (std::ssize(edges) > max_buckets) {
      throw InvalidSetting(
          "interval",
          fmt::format("gives more than {} buckets; ask for a shorter time or longer buckets", max_buckets));
    }
    edges.push_back(last_slot(edges.back(), 1) + count_slot);
  } while (edges.back() < end);
  return edges;
}

}  // namespace ocelli
