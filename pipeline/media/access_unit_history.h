#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "pipeline/media/kept_unit.h"

namespace ocelli {

// A stream's latest access units, in whole groups of pictures. One thread at a time.
class AccessUnitHistory {
 public:
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;
  // While one of these lives, what has arrived since its time stays, up to max_bytes.
  using Hold = std::shared_ptr<const Instant>;

  // The most that one of this length holds of a stream with a usual keyframe interval.
  static double expected_bytes(Seconds length, double fps, double bits_per_second);

  // It keeps the fewest groups whose whole pictures reach this far back from the latest access unit's
  // arrival. 0 keeps nothing.
  void set_length(Seconds length);
  void hold(const Hold& hold);
  // The next access unit does not follow on from the last.
  void mark_break() { broken_ = true; }
  void add(const AccessUnit& unit);
  void clear();

  // They are not dated yet.
  std::vector<KeptUnit> units() const;
  // Of the latest that it holds, or the clock's origin.
  Instant latest_arrival() const { return groups_.empty() ? Instant{} : groups_.back().units.back().arrival; }

 private:
  struct Group {
    std::vector<AccessUnit> units;
    std::size_t bytes = 0;
    std::uint64_t first_number = 0;
    bool follows = false;
  };

  bool whole_since(std::size_t group, Instant time) const;
  bool may_drop_first(Instant now) const;

  Seconds length_{};
  std::vector<std::weak_ptr<const Instant>> holds_;
  std::deque<Group> groups_;
  std::size_t bytes_ = 0;
  std::uint64_t added_ = 0;
  bool broken_ = true;
};

}  // namespace ocelli
