#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>
#include <vector>

#include "service/api/api.h"
#include "vision/time.h"

namespace ocelli {

// Keeps clients that list events without a pause from taking the cores that analysis and delivery need. A few
// lists run at once, in the order in which they came. While others wait, each is followed by a rest, which
// stands for the work of sending its reply. Any thread may call it.
class ListThrottle {
 public:
  explicit ListThrottle(int at_once) : free_at_(at_once) {}

  class Turn {
   public:
    // Waits. Throws `unavailable` if the caller goes meanwhile.
    Turn(ListThrottle& throttle, Cancelled cancelled);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    // Lets any thread that waits for this core go first, and throws if the caller has gone. A low priority
    // would do the former too, but on a busy host would starve a list while it holds the allocator's locks.
    void pause();

   private:
    bool caller_has_gone();

    ListThrottle& throttle_;
    Cancelled cancelled_;
    Instant look_due_;  // at the caller
    Instant* slot_ = nullptr;
    Instant start_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Instant> free_at_;  // of each slot; the end of time while it is in use
  std::set<std::uint64_t> waiting_;
  std::uint64_t tickets_ = 0;
};

}  // namespace ocelli
