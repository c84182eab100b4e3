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

void AccessUnitHistory::clear() {
  groups_.clear();
  bytes_ = 0;
}

void AccessUnitHistory::add(const AccessUnit& unit) {
  if (length_ <= Seconds::zero()) return;
  const bool new_format =
      unit.keyframe && !groups_.empty() && *groups_.back().units.back().format != *unit.format;
  if (std::exchange(broken_, false) || new_format) clear();
  if (unit.keyframe) groups_.emplace_back();
  if (groups_.empty()) return;
  groups_.back().units.push_back(unit);
  groups_.back().bytes += unit.bytes.size() + overhead_bytes;
  bytes_ += unit.bytes.size() + overhead_bytes;
  while (bytes_ > max_bytes || (groups_.size() > 1 && whole_since(1, unit.arrival))) {
    bytes_ -= groups_.front().bytes;
    groups_.pop_front();
  }
}

// Whether a decoder that starts at this group has given whole pictures for the length, by `now`.
bool AccessUnitHistory::whole_since(std::size_t group, Instant now) const {
  std::size_t first_whole = groups_[group].units.front().recovery_frames;
  for (; group < groups_.size(); first_whole -= groups_[group++].units.size()) {
    const std::vector<AccessUnit>& units = groups_[group].units;
    if (first_whole < units.size()) return now - units[first_whole].arrival >= length_;
  }
  return false;
}

std::vector<AccessUnit> AccessUnitHistory::units() const {
  std::vector<AccessUnit> all;
  for (const Group& group : groups_) all.insert(all.end(), group.units.begin(), group.units.end());
  return all;
}

}  // namespace ocelli
