#include "service/api/list_throttle.h"

#include <algorithm>

#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr int rest_factor = 4;  // finding a page takes about a quarter of what its call and its client do
constexpr Instant::duration longest_rest = 50ms;
constexpr auto look_interval = 100ms;  // at whether the caller has gone

}  // namespace

ListThrottle::Turn::Turn(ListThrottle& throttle, const Cancelled& cancelled) : throttle_(throttle) {
  std::unique_lock lock(throttle.mutex_);
  const auto ticket = *throttle.waiting_.insert(++throttle.tickets_).first;
  for (auto look = Instant::clock::now() + look_interval;;) {
    Instant& slot = *std::ranges::min_element(throttle.free_at_);
    const bool next = ticket == *throttle.waiting_.begin();
    start_ = Instant::clock::now();
    if (next && slot <= start_) {
      slot_ = &(slot = Instant::max());
      break;
    }
    if (start_ >= look) {
      if (cancelled && cancelled()) break;
      look = start_ + look_interval;
    }
    throttle.changed_.wait_until(lock, next ? std::min(slot, look) : look);
  }
  throttle.waiting_.erase(ticket);
  throttle.changed_.notify_all();
  if (slot_ == nullptr) throw Error(ErrorCode::unavailable, "the call was cancelled");
}

ListThrottle::Turn::~Turn() {
  const std::lock_guard lock(throttle_.mutex_);
  *slot_ = Instant::clock::now();
  if (!throttle_.waiting_.empty()) *slot_ += std::min(rest_factor * (*slot_ - start_), longest_rest);
  throttle_.changed_.notify_all();
}

}  // namespace ocelli
