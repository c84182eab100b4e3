#include "service/store/event_log.h"

#include <spdlog/spdlog.h>

#include "service/api/names.h"
#include "service/messages/convert.h"
#include "service/messages/text.h"
#include "service/store/event_table.h"
#include "service/store/open_events.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto retry_interval = 1s;  // also how long a cursor waits for an event to be written with
// While no event comes. Such a write prunes, shows that the disk works, and dates a crash.
constexpr auto idle_interval = 10s;
// A long removal goes in steps, between which a change to a camera gets its turn.
constexpr std::int64_t removals_per_write = 5000;
constexpr auto removal_pause = 100ms;

std::string one_of(const char* column, std::size_t count) {
  if (count == 0) return {};
  std::string sql = fmt::format(" AND {} IN (?", column);
  for (std::size_t i = 1; i < count; ++i) sql += ", ?";
  return sql + ")";
}

Statement select(Database& database, const char* columns, const EventQuery& query, const std::string& order) {
  auto rows = database.prepare(fmt::format(
      "SELECT {} FROM events WHERE sequence > ? AND sequence < ? AND time_us >= ? AND time_us < ?{}{} {}",
      columns, one_of("camera", query.cameras.size()), one_of("type", query.types.size()), order));
  rows.bind(query.after).bind(query.before);
  rows.bind(query.start ? to_microseconds(*query.start) : std::numeric_limits<std::int64_t>::min());
  rows.bind(query.end ? to_microseconds(*query.end) : std::numeric_limits<std::int64_t>::max());
  for (const auto& camera : query.cameras) rows.bind(camera);
  for (const int type : query.types) rows.bind(type);
  return rows;
}

constexpr const char* event_columns = "sequence, message, camera, type, time_us";

// One damaged record must not hold up every reader behind it.
v1::Event to_event(const Statement& row) {
  v1::Event event;
  const auto id = event_id(row.integer(0));
  if (!event.ParseFromString(row.bytes(1))) {
    spdlog::warn("the details of event {} are damaged", id);
    event.Clear();
    event.set_camera(printable(row.bytes(2)));
    event.set_type(static_cast<v1::Event::Type>(row.integer(3)));
    *event.mutable_time() = to_message(UtcTime(std::chrono::microseconds(row.integer(4))));
  }
  event.set_id(id);
  return event;
}

}  // namespace

EventLog::EventLog(const std::filesystem::path& path, Retention retention)
    : path_(path),
      retention_(retention),
      writer_(path),
      reader_(path),
      inherited_(kept_events(reader_).newest),
      runs_(reader_, inherited_ + 1),
      newest_(inherited_) {
  std::unique_lock lock(mutex_);
  write_waiting(lock);
  thread_ = std::thread([this] { write_until_stopped(); });
}

EventLog::~EventLog() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  appended_.notify_one();
  thread_.join();
}

void EventLog::append(const Event& event) {
  // What has started must be able to end.
  const bool ends = event.type == EventType::motion_ended || event.type == EventType::zone_left ||
                    event.type == EventType::tamper_ended;
  const std::lock_guard lock(mutex_);
  if (status_.waiting >= (ends ? 2 : 1) * max_waiting) {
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
  auto snapshot = reader_.prepare(kept_events_sql);
  const auto [oldest, newest] = kept_events(snapshot);
  EventPage page{
      .oldest = oldest, .newest = newest, .missed = std::max<std::int64_t>(0, oldest - 1 - query.after)};
  auto rows =
      select(reader_, event_columns, query,
             fmt::format("ORDER BY sequence {} LIMIT {}", query.newest_first ? "DESC" : "ASC", query.limit));
  page.reached = query.after;
  while (rows.step()) {
    page.events.push_back(to_event(rows));
    page.reached = rows.integer(0);
  }
  if (std::ssize(page.events) < query.limit) page.reached = newest;
  return page;
}

std::int64_t EventLog::count(const EventQuery& query) {
  const std::lock_guard lock(reader_mutex_);
  auto row = select(reader_, "count(*)", query, "");
  row.step();
  return row.integer(0);
}

std::int64_t EventLog::open_cursor(const std::string& reader) {
  {
    const std::lock_guard lock(reader_mutex_);
    auto row = reader_.prepare("SELECT sequence FROM cursors WHERE reader = ?");
    if (row.bind(reader).step()) return row.integer(0);
  }
  std::unique_lock lock(mutex_);
  moved_[reader] = inherited_;
  urgent_ = true;
  appended_.notify_one();
  written_.wait(lock, [&] { return !moved_.contains(reader) || !status_.problem.empty(); });
  return inherited_;
}

void EventLog::move_cursor(const std::string& reader, std::int64_t sequence) {
  const std::lock_guard lock(mutex_);
  moved_[reader] = sequence;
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
  std::unique_lock lock(mutex_);
  auto due = std::chrono::steady_clock::now();
  for (bool last = false; !last;) {
    const bool failing = !status_.problem.empty();
    const auto wanted = [&] { return stopping_ || (!failing && (urgent_ || !queue_.empty())); };
    const auto tick = std::chrono::steady_clock::now() + retry_interval;
    const bool asked = appended_.wait_until(lock, failing ? tick : std::min(due, tick), wanted);
    if (!asked && !failing && moved_.empty() && std::chrono::steady_clock::now() < due) continue;
    last = stopping_;
    const bool more_to_remove = write_waiting(lock);
    due = std::chrono::steady_clock::now() + (more_to_remove ? removal_pause : idle_interval);
  }
  if (!batch_.empty()) spdlog::error("{} events could not be stored and are lost", batch_.size());
}

// Returns whether retention has more to remove.
bool EventLog::write_waiting(std::unique_lock<std::mutex>& lock) {
  const bool failing = !status_.problem.empty();
  std::move(queue_.begin(), queue_.end(), std::back_inserter(batch_));
  queue_.clear();
  const Cursors cursors = moved_;
  urgent_ = false;
  lock.unlock();

  Written written;
  std::string problem;
  try {
    written = write(batch_, cursors);
    if (failing) spdlog::info("events are being stored again");
  } catch (const std::exception& error) {
    problem = printable(error.what());
    if (!failing) spdlog::error("events wait in memory until they can be stored: {}", problem);
  }

  lock.lock();
  status_.problem = problem;
  if (problem.empty()) {
    newest_ = written.newest;
    status_.written += batch_.size();
    status_.waiting -= batch_.size();
    batch_.clear();
    for (const auto& [reader, sequence] : cursors) {
      if (moved_.at(reader) == sequence) moved_.erase(reader);
    }
  }
  written_.notify_all();
  return written.more_to_remove;
}

EventLog::Written EventLog::write(const std::vector<Event>& events, const Cursors& cursors) {
  const auto now = std::chrono::system_clock::now();
  Written written;
  std::vector<v1::Event> ends;
  writer_.transaction([&] {
    const auto before = kept_events(writer_).newest;
    OpenEvents open(writer_);
    auto insert = writer_.prepare("INSERT INTO events (camera, type, time_us, message) VALUES (?, ?, ?, ?)");
    const auto add = [&](const v1::Event& event) {
      insert.bind(event.camera()).bind(event.type()).bind(to_microseconds(to_time(event.time())));
      insert.bind(Bytes{event.SerializeAsString()}).step();
      open.note(event);
    };
    if (!recovered_) {
      const std::chrono::microseconds last_write(writer_.integer("SELECT time_us FROM last_write"));
      ends = open.ends(UtcTime(last_write), now);
    }
    for (const auto& end : ends) add(end);
    for (const Event& event : events) add(to_message(event));
    written.newest = kept_events(writer_).newest;
    if (before == inherited_ && written.newest > before) runs_.record(writer_);

    for (const auto& [reader, sequence] : cursors) {
      writer_.prepare("REPLACE INTO cursors VALUES (?, ?)").bind(reader).bind(sequence).step();
    }
    writer_.prepare("UPDATE last_write SET time_us = ?").bind(to_microseconds(now)).step();
    written.more_to_remove = enforce(retention_, writer_, now, removals_per_write + written.newest - before);
  });
  recovered_ = true;
  if (!ends.empty())
    spdlog::warn("the last run stopped unexpectedly; events left open and now ended: {}", ends.size());
  return written;
}

}  // namespace ocelli
