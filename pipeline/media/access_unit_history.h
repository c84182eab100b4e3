#pragma once

#include <deque>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

// A camera's latest access units, in whole groups of pictures and of one format. One thread at a time.
class AccessUnitHistory {
 public:
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;

  // The most that one of this length holds of a stream with a usual keyframe interval.
  static double expected_bytes(Seconds length, double fps, double bits_per_second);

  // It keeps the fewest groups whose whole pictures reach this far back from the latest access unit's
  // arrival. 0 keeps nothing.
  void set_length(Seconds length);
  // What it holds stays until the next access unit, which does not follow on from it.
  void mark_break() { broken_ = true; }
  void add(const AccessUnit& unit);

  std::vector<AccessUnit> units() const;

 private:
  struct Group {
    std::vector<AccessUnit> units;
    std::size_t bytes = 0;
  };

  void clear();
  bool whole_since(std::size_t group, Instant now) const;

  Seconds length_{};
  std::deque<Group> groups_;
  std::size_t bytes_ = 0;
  bool broken_ = false;
};

}  // namespace ocelli
