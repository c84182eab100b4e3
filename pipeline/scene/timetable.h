#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <vector>

#include "vision/time.h"

namespace ocelli {

struct ArmedPeriod {
  std::bitset<7> days;  // on which it starts, Monday first
  // From local midnight. An end that is not after the start lies in the next day.
  std::chrono::minutes start{};
  std::chrono::minutes end{};

  bool operator==(const ArmedPeriod&) const = default;
};

struct WeeklySchedule {
  std::string time_zone;             // an IANA name; empty is UTC
  std::vector<ArmedPeriod> periods;  // empty arms always

  bool operator==(const WeeklySchedule&) const = default;
};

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
