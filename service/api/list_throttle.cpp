#include "service/api/list_throttle.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <thread>

#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr int rest_factor = 4;  // finding a page takes about a quarter of what its call and its client do
constexpr Instant::duration longest_rest = 50ms;
constexpr auto look_interval = 100ms;  // at whether the caller has gone

Error cancellation() {
  return {ErrorCode::unavailable, "the call was cancelled"};
}

}  // namespace

ListThrottle::Turn::Turn(ListThrottle& throttle, Cancelled cancelled)
    : throttle_(throttle),
      cancelled_(std::move(cancelled)),
      look_due_(Instant::clock::now() + look_interval) {
  std::unique_lock lock(throttle.mutex_);
  const auto ticket = *throttle.waiting_.insert(++throttle.tickets_).first;
  // Also if asking about the caller throws, or every later list would wait behind this ticket.
  const absl::Cleanup leave_queue = [&] {
    throttle.waiting_.erase(ticket);
    throttle.changed_.notify_all();
  };
  while (!caller_has_gone()) {
    Instant& slot = *std::ranges::min_element(throttle.free_at_);
    const bool next = ticket == *throttle.waiting_.begin();
    start_ = Instant::clock::now();
    if (next && slot <= start_) {
      slot_ = &(slot = Instant::max());
      break;
    }
    throttle.changed_.wait_until(lock, next ? std::min(slot, look_due_) : look_due_);
  }
  if (slot_ == nullptr) throw cancellation();
}

bool ListThrottle::Turn::caller_has_gone() {
  const auto now = Instant::clock::now();
  if (now < look_due_) return false;
  look_due_ = now + look_interval;
  return cancelled_ && cancelled_();
}

void ListThrottle::Turn::pause() {
  if (caller_has_gone()) throw cancellation();
  std::this_thread::yield();
}

ListThrottle::Turn::~Turn() {
  const std::lock_guard lock(throttle_.mutex_);
  *slot_ = Instant::clock::now();
  if (!throttle_.waiting_.empty()) *slot_ += std::min(rest_factor * (*slot_ - start_), longest_rest);
  throttle_.changed_.notify_all();
}

}  // namespace ocelli
