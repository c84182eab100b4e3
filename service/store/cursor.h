#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ocelli {

class Database;

// The events after one sequence number, up to and including another.
struct LogRange {
  std::int64_t after = 0;
  std::int64_t through = 0;

  bool operator==(const LogRange&) const = default;
};

// A reader's place in the event log. It has dealt with every event up to `sequence`, except those in the
// ranges, which are in order.
struct Cursor {
  std::int64_t sequence = 0;
  std::vector<LogRange> overtaken;  // by newer events
  std::vector<LogRange> refused;    // by the receiver

  bool operator==(const Cursor&) const = default;
};

std::optional<Cursor> load_cursor(Database& database, const std::string& reader);
// Within a transaction.
void save_cursor(Database& database, const std::string& reader, const Cursor& cursor);

}  // namespace ocelli
