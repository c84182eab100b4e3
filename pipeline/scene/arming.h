#pragma once

#include <bitset>
#include <chrono>
#include <string>
#include <vector>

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

}  // namespace ocelli
