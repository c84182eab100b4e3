#pragma once

#include <chrono>
#include <cstdint>
#include <span>

#include "ocelli/v1/event.pb.h"
#include "service/store/database.h"
#include "vision/object_class.h"
#include "vision/time.h"

// What the readers and the writers of the table of events agree on.
namespace ocelli {

inline std::int64_t to_microseconds(UtcTime time) {
  return std::chrono::ceil<std::chrono::microseconds>(time.time_since_epoch()).count();
}

// A bit for each class, in the order of ObjectClass.
using ClassSet = std::int64_t;
inline constexpr ClassSet all_classes = (1 << object_class_names.size()) - 1;

inline ClassSet set_of(std::span<const ObjectClass> classes) {
  ClassSet set = 0;
  for (const ObjectClass kind : classes) set |= 1 << static_cast<int>(kind);
  return set;
}

// The id of its zone or line, or empty. Its type tells which.
inline const std::string& place_of(const v1::Event& event) {
  return event.has_visit() ? event.visit().zone() : event.crossing().line();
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
