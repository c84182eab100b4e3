#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

// A clip played in a loop without end. Slot n is the nth instant at which an access unit is sent, counted
// across loops. Any thread may call it.
class Timeline {
 public:
  // With `length`, their times are stretched until a loop takes exactly that. Throws invalid_argument unless
  // `units` start with a keyframe.
  explicit Timeline(std::vector<AccessUnit> units, std::optional<MediaTime> length = std::nullopt);

  MediaTime length() const { return length_; }  // of one loop
  const AccessUnit& unit(std::int64_t slot) const { return units_[slot % std::ssize(units_)]; }
  MediaTime due(std::int64_t slot) const;
  // How much later than it is due the slot's access unit is displayed; not 0 only with B-frames.
  MediaTime display_delay(std::int64_t slot) const;
  std::int64_t slot_after(MediaTime time) const;
  std::int64_t keyframe_at_or_before(std::int64_t slot) const;

  // Where camera `index` of `count` starts, so that the cameras' scenes, keyframes and frames are all spread.
  MediaTime start_of_camera(int index, int count) const;

 private:
  std::vector<AccessUnit> units_;
  std::vector<MediaTime> instants_;  // the access units' times, in rising order
  std::vector<std::int64_t> keyframes_;
  MediaTime length_{};
};

}  // namespace ocelli
