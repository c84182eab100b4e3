#include "service/outputs/evidence/cut.h"

#include <algorithm>

namespace ocelli {
namespace {

bool same_picture_format(const AccessUnit& a, const AccessUnit& b) {
  return a.format->codec == b.format->codec && a.format->size == b.format->size;
}

}  // namespace

Cut::Cut(std::span<const AccessUnit> history, Instant start, Instant event, Instant end) : end_(end) {
  // The pre-roll gives way, so that even the heaviest stream's clip shows its event.
  std::size_t before_event = 0;
  for (const AccessUnit& unit : history) before_event += unit.arrival <= event ? unit.bytes.size() : 0;

  std::size_t first = 0;
  std::size_t passed = 0;  // bytes since `first`
  for (std::size_t i = 0; i < history.size() && history[i].arrival <= event; ++i) {
    const AccessUnit& unit = history[i];
    if (unit.keyframe && (unit.arrival <= start || before_event > max_bytes / 2 ||
                          !same_picture_format(unit, history[first]))) {
      first = i;
      before_event -= passed;
      passed = 0;
    }
    passed += unit.bytes.size();
  }
  append(history.subspan(first));
  complete_ = complete_ || access_units_.empty();
}

void Cut::extend(std::span<const AccessUnit> history) {
  if (complete_) return;
  const auto joint = std::ranges::find_if(history, [last = access_units_.back()](const AccessUnit& unit) {
    return unit.bytes.data() == last.bytes.data() && unit.arrival == last.arrival;
  });
  complete_ = joint == history.end();
  if (!complete_) append({joint + 1, history.end()});
}

void Cut::append(std::span<const AccessUnit> units) {
  for (const AccessUnit& unit : units) {
    complete_ = unit.arrival > end_ || bytes_ + unit.bytes.size() > max_bytes ||
                (!access_units_.empty() && !same_picture_format(unit, access_units_.front()));
    if (complete_) return;
    access_units_.push_back(unit);
    bytes_ += unit.bytes.size();
  }
}

}  // namespace ocelli
