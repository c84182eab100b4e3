#include "pipeline/media/kept_unit.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// Reordering steps back and forth by less. A longer step that no wait explains is a jump of the clock.
constexpr MediaTime longest_step = 1s;

bool jumps(const AccessUnit& before, const AccessUnit& unit) {
  const MediaTime step = unit.time - before.time;
  return step < (unit.keyframe ? 0s : -longest_step) || step > unit.arrival - before.arrival + longest_step;
}

// Seconds that pass for each of the stream's. Each second of arrivals has one vote, so a burst has few.
double clock_rate(std::span<const KeptUnit> units) {
  std::vector<double> rates;
  const AccessUnit* first = &units.front().unit;
  for (const KeptUnit& kept : units) {
    const Seconds waited = kept.unit.arrival - first->arrival;
    if (waited < 1s) continue;
    rates.push_back(waited / std::max<Seconds>(kept.unit.time - first->time, 1ms));
    first = &kept.unit;
  }
  if (rates.size() < 2) return 1;
  // Only a clock that is false throughout is believed to be, as a stall and its burst err both ways.
  std::ranges::sort(rates);
  const std::size_t quarter = rates.size() / 4;
  const double low = rates[quarter];
  const double high = rates[rates.size() - 1 - quarter];
  return low > 1.05 || high < 0.95 ? low : 1;
}

void date_stretch(std::span<KeptUnit> units) {
  // A little under the true rate, so that a clock's drift cannot add up.
  const double rate = 0.99 * clock_rate(units);
  std::vector<KeptUnit*> latest_first;
  for (KeptUnit& kept : units) latest_first.push_back(&kept);
  std::ranges::stable_sort(latest_first, std::greater(),
                           [](const KeptUnit* kept) { return kept->unit.time; });
  const KeptUnit* next = nullptr;
  for (KeptUnit* const kept : latest_first) {
    kept->taken = kept->unit.arrival;
    if (next) {
      const auto before = std::chrono::round<Instant::duration>(rate * (next->unit.time - kept->unit.time));
      kept->taken = std::min(kept->taken, next->taken - before);
    }
    next = kept;
  }
}

}  // namespace

void date_by_arrival(std::span<KeptUnit> units) {
  std::size_t first = 0;
  for (std::size_t i = 1; i <= units.size(); ++i) {
    if (i < units.size() && units[i].follows && !jumps(units[i - 1].unit, units[i].unit)) continue;
    date_stretch(units.subspan(first, i - first));
    first = i;
  }
}

std::size_t keyframe_for(std::span<const KeptUnit> units, Instant time) {
  const auto wanted = static_cast<std::size_t>(
      std::ranges::find_if(units, [&](const KeptUnit& kept) { return kept.taken >= time; }) - units.begin());
  if (wanted == units.size()) return wanted;
  std::size_t start = wanted;
  for (; start > 0 && units[start].follows; --start) {
    const AccessUnit& unit = units[start].unit;
    // What is shown before a keyframe, in an open group of pictures, needs the group before.
    const bool led = start + 1 < units.size() && units[start + 1].unit.leading && units[start].taken > time;
    if (unit.keyframe && !led && start + unit.recovery_frames <= wanted) break;
  }
  return start;
}

}  // namespace ocelli
