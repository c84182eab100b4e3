#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "vision/object_class.h"
#include "vision/time.h"

namespace ocelli {

class Database;

struct EventQuery {
  std::vector<std::string> cameras;  // empty takes all, as with types and classes
  std::vector<int> types;
  std::vector<ObjectClass> classes;  // of which one of its tracks must be
  std::optional<UtcTime> start;      // inclusive
  std::optional<UtcTime> end;        // exclusive
  // Sequence numbers, both exclusive. They count from 1 and have no gaps.
  std::int64_t after = 0;
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  bool newest_first = false;
  int limit = 100;
  // Unless empty, it is called several times a millisecond, and may throw to end the search.
  std::function<void()> pause;
  // With either, it takes only the events of those zones and lines.
  std::set<std::string> zones;
  std::set<std::string> lines;
};

// The sequence numbers of the first events that pass the query, in its order. That costs one seek in an index
// for each camera and kind of event that is asked for, and one for each event found, however long the log
// is. A kind is a type, with a zone or line if any are asked for, or else with a set of classes if any are.
// Times are found to the nearest block of events.
std::vector<std::int64_t> find_events(Database& database, const EventQuery& query);

}  // namespace ocelli
