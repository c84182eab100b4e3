#include "service/store/retention.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/store/database.h"
#include "service/store/event_table.h"
#include "service/store/schema.h"

namespace ocelli {
namespace {

// Cameras alone may fill a small file. Events must still stay long enough to be delivered.
constexpr std::int64_t kept_whatever_the_size = 1000;
constexpr std::int64_t events_per_step = 100;  // a few pages

}  // namespace

// Only ever a prefix goes, so that a reader can count what it missed.
Removal enforce(const Retention& retention, Database& database, RemovalBounds bounds) {
  const auto [oldest, newest] = kept_events(database);
  const auto bound = oldest + bounds.most_events;
  auto first = oldest;
  Removal removal;
  auto remove = database.prepare("DELETE FROM events WHERE sequence < ?");
  const auto remove_before = [&](std::int64_t sequence, std::string_view limit) {
    if (std::min(sequence, bound) <= first) return;
    first = std::min(sequence, bound);
    remove.bind(first).step();
    removal.cut_short_by = limit;
  };

  const auto max_age =
      std::chrono::round<std::chrono::microseconds>(retention.max_age_days * std::chrono::hours(24));
  auto young = database.prepare(
      "SELECT sequence FROM events WHERE sequence < ? AND coalesce(age_clock_us, time_us) >= ? "
      "ORDER BY sequence LIMIT 1");
  const bool some = young.bind(bound).bind(bounds.age_clock_us - max_age.count()).step();
  const auto first_young = some ? young.integer(0) : newest + 1;
  young.reset();
  remove_before(first_young, {});
  remove_before(newest + 1 - retention.max_count, "events.max_count");

  const auto allowed = (std::int64_t{retention.max_mebibytes} << 20) / database.integer("PRAGMA page_size") +
                       database.integer("SELECT count_pages FROM last_write");
  const auto max_pages = bounds.most_pages > 0 ? std::min(allowed, bounds.most_pages) : allowed;
  const auto excess = [&] { return database.integer("PRAGMA page_count") - max_pages; };
  const auto last = std::min(bound, newest + 1 - kept_whatever_the_size);
  while (first < last && excess() > database.integer("PRAGMA freelist_count")) {
    remove_before(std::min(last, first + events_per_step),
                  max_pages < allowed ? "the room on the disk" : "events.max_mebibytes");
  }
  if (first > oldest) {
    database.prepare("DELETE FROM event_blocks WHERE block < ?").bind(first / events_per_block).step();
  }
  if (const auto pages = excess(); pages > 0)
    database.execute(fmt::format("PRAGMA incremental_vacuum({})", pages));
  removal.events = first - oldest;
  removal.more = first == bound;
  return removal;
}

}  // namespace ocelli
