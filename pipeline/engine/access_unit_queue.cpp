#include "pipeline/engine/access_unit_queue.h"

#include <algorithm>
#include <utility>

namespace ocelli {

std::size_t AccessUnitQueue::push(QueuedAccessUnit unit, bool opening) {
  const bool full = units_.size() >= (opening ? max_units_while_opening : max_units);
  const bool gap = std::exchange(gap_, false) || broken_;
  broken_ = !unit.unit.keyframe && (broken_ || full);
  if (broken_) return 1;

  std::size_t discarded = 0;
  const bool behind = !units_.empty() && unit.unit.arrival - units_.front().unit.arrival > longest_backlog;
  if (unit.unit.keyframe && (full || opening || behind)) {
    discarded = units_.size();
    units_.clear();
  }
  unit.after_gap = unit.unit.keyframe && (gap || discarded > 0);
  units_.push_back(std::move(unit));
  return discarded;
}

std::size_t AccessUnitQueue::skip_to_keyframe() {
  const auto keyframe =
      std::ranges::find_if(units_, [](const QueuedAccessUnit& each) { return each.unit.keyframe; });
  const std::size_t discarded = keyframe - units_.begin();
  broken_ = broken_ || keyframe == units_.end();
  units_.erase(units_.begin(), keyframe);
  if (!units_.empty()) units_.front().after_gap = true;
  return discarded;
}

std::size_t AccessUnitQueue::clear() {
  const std::size_t discarded = units_.size();
  units_.clear();
  broken_ = true;
  return discarded;
}

QueuedAccessUnit AccessUnitQueue::pop() {
  QueuedAccessUnit unit = std::move(units_.front());
  units_.pop_front();
  return unit;
}

}  // namespace ocelli
