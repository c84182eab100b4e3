#include "pipeline/scene/timetable.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "vision/settings.h"

namespace ocelli {
namespace {

constexpr int day_minutes = 24 * 60;
constexpr int week_minutes = 7 * day_minutes;

absl::TimeZone zone_named(const std::string& name) {
  absl::TimeZone zone = absl::UTCTimeZone();
  if (name.empty()) return zone;
  // The library would also take a file's path, and "localtime", whose meaning changes with the host.
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/_+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const bool well_formed =
      name.size() <= 64 && name.front() != '/' && name != "localtime" && std::ranges::all_of(name, allowed);
  if (!well_formed || !absl::LoadTimeZone(name, &zone)) {
    throw InvalidSetting("schedule.time_zone",
                         fmt::format("must be an IANA name such as Europe/Paris or UTC{}",
                                     well_formed ? ", not '" + name + "'" : ""));
  }
  return zone;
}

}  // namespace

struct Timetable::Week {
  absl::TimeZone zone;
  std::bitset<week_minutes> armed;  // by minute, from Monday's midnight
};

Timetable::Timetable(const WeeklySchedule& schedule) {
  if (std::ssize(schedule.periods) > max_periods) {
    throw InvalidSetting("schedule.periods", fmt::format("must hold at most {} periods, not {}", max_periods,
                                                         schedule.periods.size()));
  }
  Week week{zone_named(schedule.time_zone)};
  if (schedule.periods.empty()) return;
  for (const ArmedPeriod& period : schedule.periods) {
    const auto start = period.start.count();
    const auto end = period.end.count() + (period.end > period.start ? 0 : day_minutes);
    for (std::size_t day = 0; day < period.days.size(); ++day) {
      for (auto minute = start; minute < end && period.days[day]; ++minute) {
        week.armed.set((day * day_minutes + minute) % week_minutes);
      }
    }
  }
  week_ = std::make_shared<Week>(week);
}

void validate(const WeeklySchedule& schedule) {
  const Timetable checked(schedule);
}

bool Timetable::armed_at(UtcTime time) const {
  if (!week_) return true;
  const absl::CivilMinute local = absl::ToCivilMinute(absl::FromChrono(time), week_->zone);
  const auto day = static_cast<int>(absl::GetWeekday(local));  // Monday is 0
  return week_->armed[day * day_minutes + local.hour() * 60 + local.minute()];
}

}  // namespace ocelli
