#include "service/outputs/sinks/backlog.h"

#include <algorithm>
#include <utility>

namespace ocelli {

LogRange Backlog::next(Lane lane) const {
  if (lane == Lane::current) return {cursor_.sequence, endless};
  if (lane == Lane::overtaken) return cursor_.overtaken.empty() ? LogRange() : cursor_.overtaken.back();
  const auto range = std::ranges::upper_bound(cursor_.refused, offered_, {}, &LogRange::through);
  return range == cursor_.refused.end() ? LogRange()
                                        : LogRange{std::max(range->after, offered_), range->through};
}

void Backlog::advance(Lane lane, std::int64_t through) {
  const LogRange was = next(lane);
  if (lane == Lane::current) {
    cursor_.sequence = through;
  } else if (lane == Lane::overtaken) {
    cursor_.overtaken.back().after = through;
    if (through >= was.through) cursor_.overtaken.pop_back();
  } else {
    auto& ranges = cursor_.refused;
    auto range = std::ranges::find(ranges, was.through, &LogRange::through);
    const LogRange earlier{range->after, was.after};
    range->after = through;
    if (through >= range->through) range = ranges.erase(range);
    if (earlier.after < earlier.through) ranges.insert(range, earlier);
    offered_ = ranges.empty() || through >= ranges.back().through ? endless : through;
  }
}

void Backlog::overtake(std::int64_t through) {
  auto& ranges = cursor_.overtaken;
  ranges.push_back({std::exchange(cursor_.sequence, through), through});
  if (ranges.size() <= max_ranges) return;
  ranges[1].after = ranges[0].after;
  ranges.erase(ranges.begin());
}

bool Backlog::set_aside(LogRange range) {
  auto& ranges = cursor_.refused;
  const auto first = std::ranges::lower_bound(ranges, range.after, {}, &LogRange::through);
  const auto last = std::ranges::upper_bound(ranges, range.through, {}, &LogRange::after);
  if (first != last)
    range = {std::min(range.after, first->after), std::max(range.through, std::prev(last)->through)};
  ranges.insert(ranges.erase(first, last), range);
  if (ranges.size() <= max_ranges) return true;
  ranges.erase(ranges.begin());
  return false;
}

std::int64_t Backlog::owed(LogRange range) const {
  const auto overlap = [&](LogRange other) {
    return std::max<std::int64_t>(
        0, std::min(range.through, other.through) - std::max(range.after, other.after));
  };
  auto count = overlap(next(Lane::current));
  for (const LogRange overtaken : cursor_.overtaken) count += overlap(overtaken);
  return count;
}

}  // namespace ocelli
