#pragma once

#include <span>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

// The access units of one clip, gathered from a camera's history as it moves on. Times are those of arrival.
class Cut {
 public:
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;  // one reply carries a clip

  // Starts at the latest keyframe that is not after `start`, or else at the first. A change of format before
  // `event` moves the start up to it.
  Cut(std::span<const AccessUnit> history, Instant start, Instant event, Instant end);

  // Takes what has come since.
  void extend(std::span<const AccessUnit> history);
  // It has reached its end or its size, or the stream has broken off or changed.
  bool complete() const { return complete_; }

  Instant end() const { return end_; }
  std::size_t bytes() const { return bytes_; }
  const std::vector<AccessUnit>& access_units() const { return access_units_; }

 private:
  void append(std::span<const AccessUnit> units);

  Instant end_;
  std::vector<AccessUnit> access_units_;
  std::size_t bytes_ = 0;
  bool complete_ = false;
};

}  // namespace ocelli
