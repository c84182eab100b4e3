#pragma once

#include <memory>

#include "vision/settings.h"
#include "vision/time.h"

namespace ocelli {

// A weekly schedule, ready to be asked. Its periods are in the wall-clock time of its zone: an hour that
// daylight saving skips is never armed, and one that it repeats is armed both times. Any thread may call it.
class Timetable {
 public:
  static constexpr int max_periods = 64;

  // Throws InvalidSetting, with a path that starts at the camera.
  explicit Timetable(const WeeklySchedule& schedule);

  bool armed_at(UtcTime time) const;

 private:
  struct Week;
  std::shared_ptr<const Week> week_;  // null if it is always armed
};

// Throws what a Timetable of it would.
void validate(const WeeklySchedule& schedule);

}  // namespace ocelli
