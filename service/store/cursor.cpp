#include "service/store/cursor.h"

#include "service/store/database.h"

namespace ocelli {

std::optional<Cursor> load_cursor(Database& database, const std::string& reader) {
  auto row = database.prepare("SELECT sequence FROM cursors WHERE reader = ?");
  if (!row.bind(reader).step()) return std::nullopt;
  Cursor cursor{.sequence = row.integer(0)};
  if (database.version() < 2) return cursor;
  auto ranges =
      database.prepare("SELECT after, through, refused FROM skipped_events WHERE reader = ? ORDER BY after");
  for (ranges.bind(reader); ranges.step();) {
    (ranges.integer(2) != 0 ? cursor.refused : cursor.overtaken)
        .push_back({ranges.integer(0), ranges.integer(1)});
  }
  return cursor;
}

void save_cursor(Database& database, const std::string& reader, const Cursor& cursor) {
  const Cursor stored = load_cursor(database, reader).value_or(Cursor());
  database.prepare("REPLACE INTO cursors VALUES (?, ?)").bind(reader).bind(cursor.sequence).step();
  const auto save = [&](std::vector<LogRange> Cursor::* ranges, std::int64_t refused) {
    if (cursor.*ranges == stored.*ranges) return;
    database.prepare("DELETE FROM skipped_events WHERE reader = ? AND refused = ?")
        .bind(reader)
        .bind(refused)
        .step();
    auto insert = database.prepare("INSERT INTO skipped_events VALUES (?, ?, ?, ?)");
    for (const auto [after, through] : cursor.*ranges)
      insert.bind(reader).bind(refused).bind(after).bind(through).step();
  };
  save(&Cursor::overtaken, 0);
  save(&Cursor::refused, 1);
}

}  // namespace ocelli
