#include "service/store/event_log.h"

#include <spdlog/spdlog.h>

#include "service/api/names.h"
#include "service/messages/convert.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto retry_interval = 1s;
constexpr auto prune_interval = 60s;  // while no event comes; every write prunes too

constexpr const char* newest_sql = "SELECT seq FROM sqlite_sequence WHERE name = 'events'";

std::int64_t microseconds(UtcTime time) {
  return std::chrono::ceil<std::chrono::microseconds>(time.time_since_epoch()).count();
}

std::string one_of(const char* column, std::size_t count) {
  if (count == 0) return {};
  std::string sql = fmt::format(" AND {} IN (?", column);
  for (std::size_t i = 1; i < count; ++i) sql += ", ?";
  return sql + ")";
}

}  // namespace

EventLog::EventLog(const std::filesystem::path& path, Retention retention)
    : retention_(retention), writer_(path), reader_(path), newest_(write({})), thread_([this] {
        write_until_stopped();
      }) {}

EventLog::~EventLog() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  appended_.notify_one();
  thread_.join();
}

void EventLog::append(const Event& event) {
  const std::lock_guard lock(mutex_);
  if (status_.waiting >= max_waiting) {
    ++status_.lost;
    return;
  }
  queue_.push_back(event);
  ++status_.waiting;
  appended_.notify_one();
}

void EventLog::flush() {
  std::unique_lock lock(mutex_);
  const auto target = status_.written + status_.waiting;
  written_.wait(lock, [&] { return status_.written >= target || !status_.problem.empty(); });
}

EventPage EventLog::read(const EventQuery& query) {
  const std::lock_guard lock(reader_mutex_);
  EventPage page;
  // While this statement has a row open, the next one reads the same snapshot of the log.
  auto bounds = reader_.prepare(fmt::format("SELECT (SELECT min(sequence) FROM events), ({})", newest_sql));
  bounds.step();
  page.newest = bounds.integer(1);
  page.oldest = bounds.integer(0) > 0 ? bounds.integer(0) : page.newest + 1;

  auto rows =
      reader_.prepare(fmt::format("SELECT sequence, message FROM events WHERE sequence > ? AND sequence < ? "
                                  "AND time_us >= ? AND time_us < ?"
                                  "{}{} ORDER BY sequence {} LIMIT ?",
                                  one_of("camera", query.cameras.size()), one_of("type", query.types.size()),
                                  query.newest_first ? "DESC" : "ASC"));
  rows.bind(query.after).bind(query.before);
  rows.bind(query.start ? microseconds(*query.start) : std::numeric_limits<std::int64_t>::min());
  rows.bind(query.end ? microseconds(*query.end) : std::numeric_limits<std::int64_t>::max());
  for (const auto& camera : query.cameras) rows.bind(camera);
  for (const int type : query.types) rows.bind(type);
  rows.bind(query.limit);
  while (rows.step()) {
    auto& event = page.events.emplace_back();
    const auto id = event_id(rows.integer(0));
    if (!event.ParseFromString(rows.bytes(1))) {
      throw Error(ErrorCode::internal, "the database's record of event " + id + " is damaged");
    }
    event.set_id(id);
  }
  return page;
}

std::int64_t EventLog::newest() const {
  const std::lock_guard lock(mutex_);
  return newest_;
}

bool EventLog::wait_after(std::int64_t sequence, std::chrono::milliseconds limit) const {
  std::unique_lock lock(mutex_);
  return written_.wait_for(lock, limit, [&] { return newest_ > sequence; });
}

EventLogStatus EventLog::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

// Whatever gathers during one commit shares the next, so the disk's speed bounds commits, not events.
void EventLog::write_until_stopped() {
  std::vector<Event> batch;  // kept after a failure, for the next attempt
  std::unique_lock lock(mutex_);
  for (bool last = false; !last;) {
    const bool failing = !status_.problem.empty();
    appended_.wait_for(lock, failing ? retry_interval : prune_interval,
                       [&] { return stopping_ || (!failing && !queue_.empty()); });
    last = stopping_;
    std::move(queue_.begin(), queue_.end(), std::back_inserter(batch));
    queue_.clear();
    lock.unlock();

    std::int64_t newest = 0;
    std::string problem;
    try {
      newest = write(batch);
      if (failing) spdlog::info("events are being stored again");
    } catch (const std::exception& error) {
      problem = error.what();
      if (!failing) spdlog::error("events wait in memory until they can be stored: {}", problem);
      if (last) spdlog::error("{} events could not be stored and are lost", batch.size());
    }

    lock.lock();
    status_.problem = problem;
    if (problem.empty()) {
      newest_ = newest;
      status_.written += batch.size();
      status_.waiting -= batch.size();
      batch.clear();
    }
    written_.notify_all();
  }
}

std::int64_t EventLog::write(const std::vector<Event>& events) {
  std::int64_t newest = 0;
  writer_.transaction([&] {
    auto insert = writer_.prepare("INSERT INTO events (camera, type, time_us, message) VALUES (?, ?, ?, ?)");
    for (const Event& event : events) {
      const auto message = to_message(event);
      insert.bind(event.camera).bind(message.type()).bind(microseconds(to_time(message.time())));
      insert.bind(Bytes{message.SerializeAsString()}).step();
    }
    newest = writer_.integer(newest_sql);
    // Only ever a prefix goes, even if the clock has jumped, so that a reader can count what it missed.
    const auto max_age = std::chrono::duration_cast<UtcTime::duration>(retention_.max_age_days * 24h);
    writer_
        .prepare(
            "DELETE FROM events WHERE sequence < max(?, coalesce("
            "(SELECT sequence FROM events WHERE time_us >= ? ORDER BY sequence LIMIT 1), ?))")
        .bind(newest + 1 - retention_.max_count)
        .bind(microseconds(std::chrono::system_clock::now() - max_age))
        .bind(newest + 1)
        .step();
  });
  return newest;
}

}  // namespace ocelli
