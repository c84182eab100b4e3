#pragma once

#include <cstdint>

#include "vision/time.h"

namespace ocelli {

class Database;

// Events past any limit are removed, oldest first.
struct Retention {
  int max_count = 1'000'000;
  double max_age_days = 30;
  int max_mebibytes = 1024;  // of the database file
};

// Within a transaction, removes at most `most` events, and gives back the room that the file has beyond its
// limit. Returns whether there may be more to remove.
bool enforce(const Retention& retention, Database& database, UtcTime now, std::int64_t most);

}  // namespace ocelli
