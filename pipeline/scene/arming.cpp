#include "pipeline/scene/arming.h"

namespace ocelli {
namespace {

template <typename Shape>
auto timetables_of(const std::vector<Shape>& shapes, const std::string& time_zone) {
  std::vector<std::optional<Timetable>> timetables;
  for (const Shape& shape : shapes) {
    auto& timetable = timetables.emplace_back();
    if (!shape.schedule) continue;
    const std::string& own = shape.schedule->time_zone;
    timetable.emplace(WeeklySchedule{own.empty() ? time_zone : own, shape.schedule->periods});
  }
  return timetables;
}

auto contrary_to(bool camera, const std::vector<std::optional<Timetable>>& timetables, UtcTime time) {
  std::bitset<AnalysisSettings::max_shapes> contrary;
  for (std::size_t i = 0; i < timetables.size(); ++i) {
    if (const auto& own = timetables[i]) contrary.set(i, own->armed_at(time) != camera);
  }
  return contrary;
}

}  // namespace

void Arming::schedule(const WeeklySchedule& camera) {
  camera_ = Timetable(camera);
  time_zone_ = camera.time_zone;
  settings_ = nullptr;
}

Armed Arming::at(UtcTime time, const std::shared_ptr<const AnalysisSettings>& settings) {
  if (command_ && time < command_->until) return {command_->armed};
  if (settings != settings_) {
    zones_ = timetables_of(settings->zones, time_zone_);
    lines_ = timetables_of(settings->lines, time_zone_);
    settings_ = settings;
    minute_.reset();
  }
  if (const Minute minute = std::chrono::floor<std::chrono::minutes>(time); minute != minute_) {
    minute_ = minute;
    const bool camera = camera_.armed_at(time);
    scheduled_ = {camera, contrary_to(camera, zones_, time), contrary_to(camera, lines_, time)};
  }
  return scheduled_;
}

}  // namespace ocelli
