#include "vision/picture_times.h"

#include <utility>

namespace ocelli {
namespace {

// Twice what H.264 and H.265 can hold back, as each field may be an access unit.
constexpr std::uint64_t longest_wait = 32;

}  // namespace

std::uint64_t PictureTimes::add(MediaTime time) {
  rising_ = rising_ && (units_ == 0 || time >= latest_);
  latest_ = time;
  if (units_ >= longest_wait) forget(units_ - longest_wait);
  waiting_.emplace(units_, time);
  return units_++;
}

MediaTime PictureTimes::take(std::uint64_t unit) {
  const auto own = waiting_.find(unit);
  if (own == waiting_.end()) return latest_;
  if (rising_) {
    // The earliest time moves up to this access unit, and the others stay in order.
    for (auto later = own; later != waiting_.begin(); --later)
      std::swap(std::prev(later)->second, own->second);
  }
  return waiting_.extract(own).mapped();
}

}  // namespace ocelli
