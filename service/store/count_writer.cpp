#include "service/store/count_writer.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "pipeline/scene/redrawing.h"
#include "service/model/convert.h"
#include "service/store/count_table.h"

namespace ocelli {
namespace {

using Hour = v1::CountedHour;

// With nothing but what tells one from another.
v1::Analysis outlines_of(const AnalysisSettings& settings) {
  AnalysisSettings bare;
  for (const ZoneSettings& zone : settings.zones) bare.zones.push_back({zone.id, zone.polygon});
  for (const LineSettings& line : settings.lines) bare.lines.push_back({line.id, line.start, line.end});
  v1::Analysis outlines;
  write_shapes(bare, outlines);
  return outlines;
}

// From the old id to the new.
template <typename Shape>
std::map<std::string, std::string> renames_between(const std::vector<Shape>& before,
                                                   const std::vector<Shape>& after) {
  std::map<std::string, std::string> renames;
  for (std::size_t index = 0; index < after.size(); ++index) {
    const auto was = predecessor(before, after, index);
    if (was && before[*was].id != after[index].id) renames[before[*was].id] = after[index].id;
  }
  return renames;
}

AnalysisSettings shapes_in(const std::string& stored) {
  AnalysisSettings shapes;
  try {
    if (v1::Analysis outlines; outlines.ParseFromString(stored)) read_shapes(outlines, shapes);
  } catch (const InvalidSetting&) {
    // A damaged row must not keep events from being written.
    return {};
  }
  return shapes;
}

// One slot of one hour, under the ids that shapes had then.
class Slot {
 public:
  Slot(Hour& hour, int index, std::int64_t named_us) : hour_(hour), index_(index), named_us_(named_us) {}

  Hour::Shape& shape(bool zone, const std::string& id) {
    for (Hour::Shape& shape : *hour_.mutable_shapes()) {
      if (shape.zone() == zone && shape.named_us() == named_us_ && shape.id() == id) return shape;
    }
    Hour::Shape& shape = *hour_.add_shapes();
    shape.set_id(id);
    shape.set_zone(zone);
    shape.set_named_us(named_us_);
    return shape;
  }

  void add(Hour::Shape& shape, Hour::Measure measure, int kind, std::int64_t amount) const {
    if (amount == 0) return;
    const auto found = std::ranges::find_if(*shape.mutable_columns(), [&](const Hour::Column& column) {
      return column.measure() == measure && column.class_() == kind;
    });
    Hour::Column& column = found == shape.mutable_columns()->end() ? *shape.add_columns() : *found;
    column.set_measure(measure);
    column.set_class_(static_cast<v1::Object::Class>(kind));
    if (column.slots_size() <= index_) column.mutable_slots()->Resize(index_ + 1, 0);
    const auto value = static_cast<std::uint32_t>(amount);
    const std::uint32_t known = column.slots(index_);
    column.set_slots(index_, measure == Hour::PEAK ? std::max(known, value) : known + value);
  }

 private:
  Hour& hour_;
  int index_;
  std::int64_t named_us_;
};

std::int64_t milliseconds(std::chrono::microseconds time) {
  return std::chrono::round<std::chrono::milliseconds>(time).count();
}

void add_piece(const CountPiece& piece, Slot slot) {
  for (const auto& [key, number] : piece.tallies) {
    const auto& [kind, place, object] = key;
    const bool visit = kind == Counted::Kind::visit;
    const auto crossing = kind == Counted::Kind::forward ? Hour::FORWARD : Hour::BACKWARD;
    slot.add(slot.shape(visit, place), visit ? Hour::VISITS : crossing, static_cast<int>(object) + 1, number);
  }
  const std::int64_t watched = milliseconds(piece.watched);
  if (!piece.settings || watched == 0) return;
  for (const LineSettings& line : piece.settings->lines)
    slot.add(slot.shape(false, line.id), Hour::WATCHED_MILLISECONDS, 0, watched);
  for (std::size_t zone = 0; zone < piece.zones.size(); ++zone) {
    Hour::Shape& shape = slot.shape(true, piece.settings->zones[zone].id);
    slot.add(shape, Hour::WATCHED_MILLISECONDS, 0, watched);
    for (int kind = 0; const CountPiece::Presence& presence : piece.zones[zone]) {
      // That of any class is the sum of the others.
      if (kind > 0) slot.add(shape, Hour::INSIDE_MILLISECONDS, kind, milliseconds(presence.inside));
      slot.add(shape, Hour::OCCUPIED_MILLISECONDS, kind, milliseconds(presence.occupied));
      slot.add(shape, Hour::PEAK, kind++, presence.peak);
    }
  }
}

class Writer {
 public:
  explicit Writer(Database& database) : database_(database) {}

  void add(const CountPiece& piece) {
    note_shapes(piece);
    const std::int64_t hour = hour_of(piece.time);
    const auto [row, fresh] = hours_.try_emplace({hour, piece.camera});
    // A damaged row starts again, rather than keep the hour from being counted.
    if (fresh && read_hour_.reset().bind(hour).bind(piece.camera).step() &&
        !row->second.ParseFromString(read_hour_.bytes(0))) {
      row->second.Clear();
    }
    last_rename_.reset().bind(piece.camera).bind(to_microseconds(start_of_hour(hour)));
    last_rename_.bind(to_microseconds(piece.time)).step();
    const auto index = static_cast<int>((piece.time - start_of_hour(hour)) / count_slot);
    add_piece(piece, {row->second, index, last_rename_.integer(0)});
  }

  void store() {
    read_hour_.reset();
    last_rename_.reset();
    read_shapes_.reset();
    auto write = database_.prepare("REPLACE INTO counts VALUES (?, ?, ?)");
    auto list = database_.prepare("INSERT OR IGNORE INTO counted_hours VALUES (?)");
    for (const auto& [key, hour] : hours_) {
      if (hour.shapes().empty()) continue;
      write.bind(key.first).bind(key.second).bind(Bytes{hour.SerializeAsString()}).step();
      list.bind(key.first).step();
    }
  }

 private:
  void note_shapes(const CountPiece& piece) {
    if (!noted_.emplace(piece.camera, piece.settings.get()).second) return;
    const bool known = read_shapes_.reset().bind(piece.camera).step();
    const std::string stored = known ? read_shapes_.bytes(0) : "";
    const std::string present = piece.settings ? outlines_of(*piece.settings).SerializeAsString() : stored;
    if (known && present == stored) return;
    database_.prepare("REPLACE INTO counted_cameras VALUES (?, ?)")
        .bind(piece.camera)
        .bind(Bytes{present})
        .step();

    if (!piece.settings) return;
    const AnalysisSettings before = shapes_in(stored);
    auto insert = database_.prepare("REPLACE INTO count_renames VALUES (?, ?, ?, ?, ?)");
    const auto note = [&](std::int64_t zone, const std::map<std::string, std::string>& renames) {
      for (const auto& [from, to] : renames)
        insert.bind(piece.camera).bind(to_microseconds(piece.time)).bind(zone).bind(from).bind(to).step();
    };
    note(0, renames_between(before.lines, piece.settings->lines));
    note(1, renames_between(before.zones, piece.settings->zones));
  }

  Database& database_;
  Statement read_hour_ = database_.prepare("SELECT message FROM counts WHERE hour = ? AND camera = ?");
  Statement read_shapes_ = database_.prepare("SELECT shapes FROM counted_cameras WHERE camera = ?");
  Statement last_rename_ = database_.prepare(
      "SELECT max(time_us) FROM count_renames WHERE camera = ? AND time_us BETWEEN ? AND ?");
  std::set<std::pair<std::string, const AnalysisSettings*>> noted_;
  std::map<std::pair<std::int64_t, std::string>, Hour> hours_;
};

void remove_old_hours(Database& database, double max_age_days) {
  constexpr std::int64_t most_at_once = 4;
  // The hour that has just begun is not one of those promised.
  const auto allowed = static_cast<std::int64_t>(std::ceil(max_age_days * 24)) + 1;
  const std::int64_t excess = database.integer("SELECT count(*) FROM counted_hours") - allowed;
  if (excess <= 0) return;
  auto last = database.prepare("SELECT hour FROM counted_hours ORDER BY hour LIMIT 1 OFFSET ?");
  last.bind(std::min(excess, most_at_once) - 1).step();
  const std::int64_t hour = last.integer(0);
  last.reset();
  database.prepare("DELETE FROM counts WHERE hour <= ?").bind(hour).step();
  database.prepare("DELETE FROM counted_hours WHERE hour <= ?").bind(hour).step();
}

std::int64_t pages_in_use(Database& database) {
  return database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count");
}

}  // namespace

void write_counts(Database& database, std::span<const CountPiece> pieces, double max_age_days) {
  if (pieces.empty()) return;
  const std::int64_t pages = pages_in_use(database);
  Writer writer(database);
  for (const CountPiece& piece : pieces) writer.add(piece);
  writer.store();
  remove_old_hours(database, max_age_days);
  // So that the limit on the size of the event log leaves them out.
  database.prepare("UPDATE last_write SET count_pages = count_pages + ?")
      .bind(pages_in_use(database) - pages)
      .step();
}

}  // namespace ocelli
