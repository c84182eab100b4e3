#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "pipeline/scene/timetable.h"
#include "service/model/arming.h"
#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"
#include "service/model/setting_options.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

template <typename T>
using List = google::protobuf::RepeatedPtrField<T>;

template <typename Item, typename Read>
auto read_list(const List<Item>& items, const char* name, Read read) {
  std::vector<decltype(read(Item()))> list;
  for (const Item& item : items) {
    list.push_back(within(fmt::format("{}[{}]", name, list.size()), [&] { return read(item); }));
  }
  return list;
}

Polygon read_polygon(const List<v1::Point>& points) {
  Polygon polygon;
  for (const v1::Point& point : points) polygon.push_back({point.x(), point.y()});
  return polygon;
}

void write_point(Point point, v1::Point& message) {
  message.set_x(point.x);
  message.set_y(point.y);
}

Polygon read_area(const v1::Area& area) {
  return read_polygon(area.polygon());
}

void write_classes(const std::vector<ObjectClass>& classes, google::protobuf::RepeatedField<int>& numbers) {
  for (const ObjectClass kind : classes) numbers.Add(to_proto_enum<int>(kind));
}

template <typename Zone, typename Visit>
void for_each_threshold(Zone& zone, Visit visit) {
  visit("min_size", zone.min_size);
  visit("min_duration_seconds", zone.min_duration);
  visit("gap_seconds", zone.gap);
  visit("report", zone.report);
  visit("clear_seconds", zone.clear);
  visit("cooldown_seconds", zone.cooldown);
}

// `Shape` is the message of a zone or of a line.
template <typename Shape>
std::optional<WeeklySchedule> read_schedule(const Shape& shape) {
  return shape.has_schedule() ? std::optional(to_schedule(as_schedule(shape.schedule()))) : std::nullopt;
}

void write_schedule(const WeeklySchedule& schedule, v1::ShapeSchedule& message) {
  using Period = v1::ShapeSchedule::Period;
  const auto text = [](std::chrono::minutes time) {
    return fmt::format("{:02}:{:02}", time.count() / 60, time.count() % 60);
  };
  message.set_time_zone(schedule.time_zone);
  for (const ArmedPeriod& period : schedule.periods) {
    Period& written = *message.add_periods();
    for (int day = 0; day < std::ssize(period.days) && !period.days.all(); ++day) {
      if (period.days[day]) written.add_days(static_cast<Period::Day>(Period::MONDAY + day));
    }
    written.set_start(text(period.start));
    written.set_end(text(period.end));
  }
}

ZoneSettings read_zone(const v1::Zone& message) {
  check_id(message.id());
  ZoneSettings zone{message.id(), read_polygon(message.polygon())};
  for_each_threshold(zone, [&](const char* path, auto& member) { read_field(message, path, member); });
  zone.classes = to_classes(message.classes());
  zone.sensitivity = get_number(message, "sensitivity");
  zone.schedule = read_schedule(message);
  return zone;
}

LineSettings read_line(const v1::Line& message) {
  check_id(message.id());
  LineSettings line{
      message.id(), {message.start().x(), message.start().y()}, {message.end().x(), message.end().y()}};
  read_field(message, "direction", line.direction);
  line.classes = to_classes(message.classes());
  read_field(message, "cooldown_seconds", line.cooldown);
  line.schedule = read_schedule(message);
  return line;
}

std::chrono::minutes read_time_of_day(const std::string& path, const std::string& text) {
  const auto colon = text.find(':');
  unsigned hours = 0;
  unsigned minutes = 0;
  const unsigned latest = path == "end" ? 24 * 60 : 24 * 60 - 1;
  if (colon > 2 || text.size() != colon + 3 || !absl::SimpleAtoi(text.substr(0, colon), &hours) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &minutes) || minutes > 59 || hours * 60 + minutes > latest) {
    throw InvalidSetting(path, "must be a time of day such as 08:30 or 22:00, not " + quote(text));
  }
  return std::chrono::minutes(hours * 60 + minutes);
}

ArmedPeriod read_period(const v1::Schedule::Period& message) {
  ArmedPeriod period{.start = read_time_of_day("start", message.start()),
                     .end = read_time_of_day("end", message.end())};
  for (const int day : message.days()) {
    if (day < v1::Schedule::Period::MONDAY || day > v1::Schedule::Period::SUNDAY) {
      throw InvalidSetting("days", fmt::format("has no day numbered {}", day));
    }
    period.days.set(day - v1::Schedule::Period::MONDAY);
  }
  if (period.days.none()) period.days.set();
  return period;
}

}  // namespace

void read_shapes(const v1::Analysis& analysis, AnalysisSettings& settings) {
  settings.ignore = read_list(analysis.ignore(), "ignore", read_area);
  settings.privacy = read_list(analysis.privacy(), "privacy", read_area);
  settings.zones = read_list(analysis.zones(), "zones", read_zone);
  settings.lines = read_list(analysis.lines(), "lines", read_line);
}

void write_shapes(const AnalysisSettings& settings, v1::Analysis& analysis) {
  for (const Polygon& polygon : settings.ignore) *analysis.add_ignore() = to_message(polygon);
  for (const Polygon& polygon : settings.privacy) *analysis.add_privacy() = to_message(polygon);
  for (const ZoneSettings& zone : settings.zones) {
    v1::Zone& message = *analysis.add_zones();
    message.set_id(zone.id);
    *message.mutable_polygon() = to_message(zone.polygon).polygon();
    for_each_threshold(zone,
                       [&](const char* path, const auto& member) { write_field(message, path, member); });
    write_classes(zone.classes, *message.mutable_classes());
    if (zone.sensitivity) message.set_sensitivity(*zone.sensitivity);
    if (zone.schedule) write_schedule(*zone.schedule, *message.mutable_schedule());
  }
  for (const LineSettings& line : settings.lines) {
    v1::Line& message = *analysis.add_lines();
    message.set_id(line.id);
    write_point(line.start, *message.mutable_start());
    write_point(line.end, *message.mutable_end());
    write_field(message, "direction", line.direction);
    write_classes(line.classes, *message.mutable_classes());
    write_field(message, "cooldown_seconds", line.cooldown);
    if (line.schedule) write_schedule(*line.schedule, *message.mutable_schedule());
  }
}

v1::Area to_message(const Polygon& polygon) {
  v1::Area area;
  for (const Point point : polygon) write_point(point, *area.add_polygon());
  return area;
}

WeeklySchedule to_schedule(const v1::Schedule& schedule) {
  within("schedule", [&] { check_settings(schedule); });
  WeeklySchedule weekly{schedule.time_zone(), read_list(schedule.periods(), "schedule.periods", read_period)};
  validate(weekly);
  return weekly;
}

}  // namespace ocelli
