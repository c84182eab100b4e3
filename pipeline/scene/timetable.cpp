#include "pipeline/scene/timetable.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include "pipeline/scene/time_zone.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

constexpr int day_minutes = 24 * 60;
constexpr int week_minutes = 7 * day_minutes;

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
  Week week{time_zone_named(schedule.time_zone, "schedule.time_zone")};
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
