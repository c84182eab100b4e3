#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/scene/armed.h"
#include "pipeline/scene/timetable.h"

namespace ocelli {

// Says what of a camera is armed, by a command or else by its schedules. These change only at whole minutes,
// so an answer is kept until the next, and a frame costs no look-up of a time zone. One thread at a time.
class Arming {
 public:
  // Throws what a Timetable does.
  void schedule(const WeeklySchedule& camera);
  void command(const std::optional<ArmingCommand>& command) { command_ = command; }

  // A shape's schedule without a time zone takes the camera's.
  Armed at(UtcTime time, const std::shared_ptr<const AnalysisSettings>& settings);

 private:
  using Timetables = std::vector<std::optional<Timetable>>;
  using Minute = std::chrono::sys_time<std::chrono::minutes>;

  std::optional<ArmingCommand> command_;
  std::string time_zone_;
  Timetable camera_{WeeklySchedule{}};
  std::shared_ptr<const AnalysisSettings> settings_;  // of which the next two are
  Timetables zones_;
  Timetables lines_;
  std::optional<Minute> minute_;  // for which the next holds
  Armed scheduled_;
};

}  // namespace ocelli
