#pragma once

#include <cstdint>
#include <string_view>

namespace ocelli {

class Database;

// Events past any limit are removed, oldest first. The count and the size last 30 days for 1,000 cameras with
// an event a minute each, day and night.
struct Retention {
  int max_count = 50'000'000;
  double max_age_days = 30;
  int max_mebibytes = 16'384;        // of the database file, without its counts
  double counts_max_age_days = 800;  // two years, so that a day can be compared with that of the year before
  // With less than this free on its disk the file stops growing, since an event that cannot be stored cannot
  // be delivered. Evidence stops well before.
  std::uintmax_t reserve_bytes = std::uintmax_t{32} << 20;
};

struct Removal {
  std::int64_t events = 0;
  std::string_view cut_short_by;  // the limit that took some before their age did
  bool more = false;              // there may be more to remove
};

struct RemovalBounds {
  std::int64_t age_clock_us = 0;
  std::int64_t most_events = 0;
  std::int64_t most_pages = 0;  // that the disk has room for; 0 for any number
};

// Within a transaction, removes events, and gives back the room that the file has beyond its limit.
Removal enforce(const Retention& retention, Database& database, RemovalBounds bounds);

}  // namespace ocelli
