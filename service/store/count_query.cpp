#include "service/store/count_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "service/model/convert.h"
#include "service/store/count_table.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Hour = v1::CountedHour;

using Sums = std::array<std::int64_t, Hour::Measure_ARRAYSIZE>;  // of one bucket, by measure
using Series = std::vector<Sums>;

ClassSet bit_of(int kind) {
  return kind > 0 && kind <= std::ssize(object_class_names) ? 1 << (kind - 1) : 0;
}

// The peaks and the times occupied of several classes cannot be added up.
bool knows_peak(ClassSet classes) {
  return classes == all_classes || std::has_single_bit(static_cast<std::uint64_t>(classes));
}

bool belongs(const Hour::Column& column, ClassSet classes) {
  const ClassSet own = bit_of(column.class_());
  if (column.measure() == Hour::WATCHED_MILLISECONDS) return true;
  if (column.measure() == Hour::PEAK || column.measure() == Hour::OCCUPIED_MILLISECONDS)
    return own == (classes == all_classes ? 0 : classes);
  return Hour::Measure_IsValid(column.measure()) && (own & classes) != 0;
}

// The bucket of each slot of an hour, or -1.
using Buckets = std::array<int, slots_per_hour>;

Buckets buckets_of(std::int64_t hour, const std::vector<UtcTime>& edges, UtcTime start) {
  Buckets buckets{};
  UtcTime time = start_of_hour(hour);
  auto next = std::ranges::upper_bound(edges, time);
  for (int& bucket : buckets) {
    if (next != edges.end() && *next <= time) ++next;
    bucket =
        next == edges.end() || time + count_slot <= start ? -1 : static_cast<int>(next - edges.begin()) - 1;
    time += count_slot;
  }
  return buckets;
}

void add_column(const Hour::Column& column, const Buckets& buckets, Series& series) {
  const int measure = column.measure();
  const std::span slots(column.slots().data(), std::min(column.slots_size(), slots_per_hour));
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (buckets[slot] < 0) continue;
    std::int64_t& sum = series[buckets[slot]][measure];
    sum = measure == Hour::PEAK ? std::max<std::int64_t>(sum, slots[slot]) : sum + slots[slot];
  }
}

bool is_blank(const Series& series) {
  return std::ranges::all_of(series, [](const Sums& sums) { return sums == Sums{}; });
}

std::int64_t time_of(const v1::ShapeRename& rename) {
  return to_microseconds(to_time(rename.time()));
}

// `renames` are in order of time.
std::string present_id(const Hour::Shape& shape, std::int64_t hour,
                       const std::vector<v1::ShapeRename>& renames) {
  std::string id = shape.id();
  std::int64_t named_us = std::max(shape.named_us(), to_microseconds(start_of_hour(hour)) - 1);
  for (const v1::ShapeRename& rename : renames) {
    if (rename.zone() != shape.zone() || rename.old_id() != id || time_of(rename) <= named_us) continue;
    id = rename.new_id();
    named_us = time_of(rename);
  }
  return id;
}

void fill(const Sums& sums, bool zone, ClassSet classes, v1::Count& count) {
  const auto seconds = [&](int measure) { return static_cast<double>(sums[measure]) / 1000; };
  const auto total = static_cast<int>(sums[Hour::FORWARD] + sums[Hour::BACKWARD] + sums[Hour::VISITS]);
  const double watched = seconds(Hour::WATCHED_MILLISECONDS);
  // A crash can lose the last seconds of the time watched, but no crossing that was logged in them.
  if (watched == 0 && total == 0) return;
  count.set_watched_seconds(watched);
  count.set_count(total);
  if (!zone) {
    count.set_forward(static_cast<int>(sums[Hour::FORWARD]));
    count.set_backward(static_cast<int>(sums[Hour::BACKWARD]));
    return;
  }
  if (watched > 0) count.set_mean_occupancy(seconds(Hour::INSIDE_MILLISECONDS) / watched);
  if (!knows_peak(classes)) return;
  count.set_peak_occupancy(static_cast<int>(sums[Hour::PEAK]));
  count.set_occupied_seconds(seconds(Hour::OCCUPIED_MILLISECONDS));
}

// One shape's sums, with a series for each class that is asked for apart.
class ShapeSums {
 public:
  explicit ShapeSums(const CountQuery& query) {
    for (const auto kind : query.series_classes())
      parts_.push_back({kind, query.by_class ? bit_of(kind) : query.classes, Series(query.edges.size() - 1)});
  }

  void add(const Hour::Shape& shape, const Buckets& buckets) {
    for (const Hour::Column& column : shape.columns()) {
      for (Part& part : parts_) {
        if (belongs(column, part.classes)) add_column(column, buckets, part.series);
      }
    }
  }

  void append_to(std::vector<v1::CountSeries>& all, const std::string& camera, bool zone,
                 const std::string& id) const {
    // It shares an hour with the time that is asked for, and no slot.
    if (std::ranges::all_of(parts_, is_blank, &Part::series)) return;
    for (const Part& part : parts_) {
      v1::CountSeries& series = all.emplace_back();
      series.set_camera(camera);
      zone ? series.set_zone(id) : series.set_line(id);
      series.set_class_(part.kind);
      for (const Sums& sums : part.series) fill(sums, zone, part.classes, *series.add_counts());
    }
  }

 private:
  struct Part {
    v1::Object::Class kind;
    ClassSet classes;
    Series series;
  };

  std::vector<Part> parts_;
};

}  // namespace

bool CountQuery::takes(bool zone, const std::string& id) const {
  return zone ? all_zones || zones.contains(id) : all_lines || lines.contains(id);
}

std::vector<v1::Object::Class> CountQuery::series_classes() const {
  if (!by_class) return {v1::Object::CLASS_UNSPECIFIED};
  std::vector<v1::Object::Class> kinds;
  for (int kind = v1::Object::UNKNOWN; kind <= v1::Object::Class_MAX; ++kind) {
    if ((bit_of(kind) & classes) != 0) kinds.push_back(static_cast<v1::Object::Class>(kind));
  }
  return kinds;
}

void CountQuery::check_size(const std::string& camera, std::size_t shapes) const {
  if (std::cmp_less_equal(shapes * series_classes().size() * (edges.size() - 1), max_counts_of_camera))
    return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("camera {} alone would give more than {} counts; ask for fewer lines or zones, a "
                          "shorter time or longer buckets",
                          camera, max_counts_of_camera));
}

std::vector<std::string> CountReader::cameras() {
  std::vector<std::string> ids;
  if (!has_tables_) return ids;
  for (auto rows = database_.prepare("SELECT camera FROM counted_cameras ORDER BY camera"); rows.step();)
    ids.push_back(rows.bytes(0));
  return ids;
}

std::vector<v1::ShapeRename> CountReader::renames_of(const std::string& camera, UtcTime start) {
  std::vector<v1::ShapeRename> renames;
  auto rows = database_.prepare(
      "SELECT time_us, zone, old_id, new_id FROM count_renames WHERE camera = ? AND time_us >= ?");
  for (rows.bind(camera).bind(to_microseconds(start)); rows.step();) {
    v1::ShapeRename& rename = renames.emplace_back();
    rename.set_camera(camera);
    *rename.mutable_time() = to_message(UtcTime(std::chrono::microseconds(rows.integer(0))));
    rename.set_zone(rows.integer(1) != 0);
    rename.set_old_id(rows.bytes(2));
    rename.set_new_id(rows.bytes(3));
  }
  return renames;
}

CameraCounts CountReader::read(const std::string& camera) {
  if (!has_tables_) return {};
  const auto limit = query_.not_before.find(camera);
  const UtcTime floor = limit == query_.not_before.end() ? UtcTime() : limit->second;
  const UtcTime start = std::max(floor, query_.edges.front());
  CameraCounts counts{.renames = renames_of(camera, std::max(floor, start_of_hour(hour_of(start))))};
  auto renames = counts.renames;
  std::ranges::copy_if(query_.renames, std::back_inserter(renames),
                       [&](const v1::ShapeRename& rename) { return rename.camera() == camera; });
  std::ranges::stable_sort(renames, {}, time_of);

  std::map<std::pair<bool, std::string>, ShapeSums> shapes;
  auto rows = database_.prepare(
      "SELECT hour, message FROM counted_hours CROSS JOIN counts USING (hour) "
      "WHERE counted_hours.hour BETWEEN ? AND ? AND camera = ?");
  rows.bind(hour_of(start)).bind(hour_of(query_.edges.back() - count_slot)).bind(camera);
  for (Hour hour; rows.step(); ++counts.rows) {
    if (query_.pause && counts.rows % 64 == 0) query_.pause();
    // What cannot be read counts as not watched.
    if (!hour.ParseFromString(rows.bytes(1))) continue;
    const Buckets buckets = buckets_of(rows.integer(0), query_.edges, start);
    for (const Hour::Shape& shape : hour.shapes()) {
      const std::string id = present_id(shape, rows.integer(0), renames);
      if (!query_.takes(shape.zone(), id)) continue;
      const auto [sums, added] = shapes.try_emplace({shape.zone(), id}, query_);
      if (added) query_.check_size(camera, shapes.size());
      sums->second.add(shape, buckets);
    }
  }
  for (const auto& [shape, sums] : shapes) sums.append_to(counts.series, camera, shape.first, shape.second);
  return counts;
}

}  // namespace ocelli
