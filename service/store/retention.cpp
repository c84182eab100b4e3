#include "service/store/retention.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/store/database.h"
#include "service/store/event_table.h"

namespace ocelli {
namespace {

// Cameras alone may fill a small file. Events must still stay long enough to be delivered.
constexpr std::int64_t kept_whatever_the_size = 1000;
constexpr std::int64_t events_per_step = 100;  // a few pages

}  // namespace

// Only ever a prefix goes, even if the clock has jumped, so that a reader can count what it missed.
bool enforce(const Retention& retention, Database& database, UtcTime now, std::int64_t most) {
  const auto [oldest, newest] = kept_events(database);
  const auto bound = oldest + most;
  auto remove = database.prepare("DELETE FROM events WHERE sequence < ?");

  const auto max_age =
      std::chrono::duration_cast<UtcTime::duration>(retention.max_age_days * std::chrono::hours(24));
  auto young = database.prepare(
      "SELECT min(sequence) FROM (SELECT sequence FROM events WHERE sequence < ? AND time_us >= ? "
      "ORDER BY sequence LIMIT 1)");
  young.bind(bound).bind(to_microseconds(now - max_age)).step();
  auto first = young.integer(0) > 0 ? young.integer(0) : newest + 1;
  young.step();
  first = std::min(bound, std::max(first, newest + 1 - retention.max_count));
  remove.bind(first).step();

  const auto max_pages = (std::int64_t{retention.max_mebibytes} << 20) / database.integer("PRAGMA page_size");
  const auto excess = [&] { return database.integer("PRAGMA page_count") - max_pages; };
  const auto last = std::min(bound, newest + 1 - kept_whatever_the_size);
  while (first < last && excess() > database.integer("PRAGMA freelist_count")) {
    first = std::min(last, first + events_per_step);
    remove.bind(first).step();
  }
  if (const auto pages = excess(); pages > 0)
    database.execute(fmt::format("PRAGMA incremental_vacuum({})", pages));
  return first == bound;
}

}  // namespace ocelli
