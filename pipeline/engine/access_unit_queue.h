#pragma once

#include <cstdint>
#include <deque>

#include "vision/decoder.h"

namespace ocelli {

struct QueuedAccessUnit {
  AccessUnit unit;
  std::uint64_t connection = 0;
  bool alone = false;      // its followers are shed
  bool stale = false;      // it is decoded only to catch up
  bool after_gap = false;  // a keyframe at which the decoder must start afresh
};

// Access units waiting for their decoder. What it holds can always be decoded: once one is discarded, so
// are the rest up to the next keyframe. One thread at a time.
class AccessUnitQueue {
 public:
  // Over two seconds at usual rates: more than any burst, and far past the latency budget.
  static constexpr std::size_t max_units = 64;
  // While a decoder is being opened, everything since the latest keyframe waits, so that a camera that sends
  // one every 20 s need not wait for the next.
  static constexpr std::size_t max_units_while_opening = 600;
  // A keyframe takes the place of a backlog that is older. A full device would need ten times as long to work
  // that off, and all its frames would be late meanwhile.
  static constexpr std::chrono::milliseconds longest_backlog{600};

  // These return how many they discarded.
  std::size_t push(QueuedAccessUnit unit, bool opening);
  std::size_t skip_to_keyframe();
  std::size_t clear();
  // Access units are missing before the next, which matters if that is a keyframe.
  void mark_gap() { gap_ = true; }

  QueuedAccessUnit pop();
  const QueuedAccessUnit& front() const { return units_.front(); }
  bool broken() const { return broken_; }
  bool empty() const { return units_.empty(); }
  std::size_t size() const { return units_.size(); }

 private:
  std::deque<QueuedAccessUnit> units_;
  bool broken_ = true;  // the next must be a keyframe
  bool gap_ = false;
};

}  // namespace ocelli
