#pragma once

#include <chrono>
#include <cstdint>

#include "service/store/database.h"
#include "vision/time.h"

// What the readers and the writers of the table of events agree on.
namespace ocelli {

inline std::int64_t to_microseconds(UtcTime time) {
  return std::chrono::ceil<std::chrono::microseconds>(time.time_since_epoch()).count();
}

// Sequence numbers. In an empty log, `oldest` is `newest` + 1.
struct KeptEvents {
  std::int64_t oldest = 1;
  std::int64_t newest = 0;
};

inline KeptEvents kept_events(Database& database) {
  auto row = database.prepare(
      "SELECT (SELECT min(sequence) FROM events), (SELECT seq FROM sqlite_sequence WHERE name = 'events')");
  row.step();
  return {row.integer(0) > 0 ? row.integer(0) : row.integer(1) + 1, row.integer(1)};
}

}  // namespace ocelli
