#include "pipeline/media/access_unit_history.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// Roughly what holding an access unit costs besides its data, so that a flood of tiny ones is bounded too.
constexpr std::size_t overhead_bytes = 512;
constexpr Seconds usual_keyframe_interval{2};

}  // namespace

double AccessUnitHistory::expected_bytes(Seconds length, double fps, double bits_per_second) {
  if (length <= Seconds::zero()) return 0;
  const double bytes_per_second = bits_per_second / 8 + fps * overhead_bytes;
  return std::min<double>((length + usual_keyframe_interval).count() * bytes_per_second, max_bytes);
}

void AccessUnitHistory::set_length(Seconds length) {
  length_ = length;
  if (length_ <= Seconds::zero()) clear();
}

void AccessUnitHistory::hold(const Hold& hold) {
  std::erase_if(holds_, [](const auto& each) { return each.expired(); });
  holds_.push_back(hold);
}

void AccessUnitHistory::clear() {
  groups_.clear();
  bytes_ = 0;
}

void AccessUnitHistory::add(const AccessUnit& unit) {
  if (length_ <= Seconds::zero()) return;
  broken_ =
      broken_ || groups_.empty() || (unit.keyframe && *groups_.back().units.back().format != *unit.format);
  if (broken_ && !unit.keyframe) return;
  ++added_;
  if (unit.keyframe) groups_.push_back({.first_number = added_, .follows = !std::exchange(broken_, false)});
  groups_.back().units.push_back(unit);
  groups_.back().bytes += unit.bytes.size() + overhead_bytes;
  bytes_ += unit.bytes.size() + overhead_bytes;
  while (bytes_ > max_bytes || may_drop_first(unit.arrival)) {
    bytes_ -= groups_.front().bytes;
    groups_.pop_front();
  }
}

bool AccessUnitHistory::may_drop_first(Instant now) const {
  if (groups_.size() < 2) return false;
  const auto needless_from = [&](Instant time) {
    return groups_[1].follows ? whole_since(1, time) : groups_[0].units.back().arrival < time;
  };
  return needless_from(now - std::chrono::round<Instant::duration>(length_)) &&
         std::ranges::all_of(holds_, [&](const auto& each) {
           const Hold hold = each.lock();
           return !hold || needless_from(*hold);
         });
}

// Whether a decoder that starts at this group gives whole pictures by `time`.
bool AccessUnitHistory::whole_since(std::size_t group, Instant time) const {
  std::size_t first_whole = groups_[group].units.front().recovery_frames;
  for (; group < groups_.size(); first_whole -= groups_[group++].units.size()) {
    const std::vector<AccessUnit>& units = groups_[group].units;
    if (first_whole < units.size()) return units[first_whole].arrival <= time;
  }
  return false;
}

std::vector<KeptUnit> AccessUnitHistory::units() const {
  std::vector<KeptUnit> all;
  if (!groups_.empty()) all.reserve(added_ + 1 - groups_.front().first_number);
  for (const Group& group : groups_) {
    for (std::size_t i = 0; i < group.units.size(); ++i) {
      all.push_back({group.units[i], group.first_number + i, i > 0 || group.follows});
    }
  }
  return all;
}

}  // namespace ocelli
