#pragma once

#include <condition_variable>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "pipeline/scene/event.h"
#include "service/store/database.h"
#include "service/store/retention.h"
#include "service/store/run_history.h"

namespace ocelli {

struct EventQuery {
  std::vector<std::string> cameras;  // empty takes all, as with types
  std::vector<int> types;
  std::optional<UtcTime> start;  // inclusive
  std::optional<UtcTime> end;    // exclusive
  // Sequence numbers, both exclusive. They count from 1 and have no gaps.
  std::int64_t after = 0;
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  bool newest_first = false;
  int limit = 100;
};

struct EventPage {
  std::vector<v1::Event> events;
  // The sequence numbers kept when the page was read. In an empty log, `oldest` is `newest` + 1.
  std::int64_t oldest = 1;
  std::int64_t newest = 0;
  // To follow the log oldest first: how many events after `after` retention has removed, and the next
  // `after`.
  std::int64_t missed = 0;
  std::int64_t reached = 0;
};

struct EventLogStatus {
  std::uint64_t written = 0;  // since the start
  std::uint64_t lost = 0;     // because too many were waiting for the disk
  std::size_t waiting = 0;
  std::string problem;  // why the latest write failed; empty if it did not
};

// Every event, in order, on disk. Readers see an event only once it is committed, so what was delivered
// survives a crash. Any thread may call it; it writes on its own.
class EventLog {
 public:
  static constexpr std::size_t max_waiting = 100'000;

  // Ends the events that an earlier run left open. A disk that refuses this is a problem in status().
  EventLog(const std::filesystem::path& path, Retention retention);
  // Writes what is waiting.
  ~EventLog();

  // Never waits for the disk.
  void append(const Event& event);
  // Returns when all that was appended is written, or a write has failed.
  void flush();

  EventPage read(const EventQuery& query);
  // Whatever the query's limit.
  std::int64_t count(const EventQuery& query);
  std::int64_t newest() const;
  // Whether an event after `sequence` came in time.
  bool wait_after(std::int64_t sequence, std::chrono::milliseconds limit) const;
  const RunHistory& runs() const { return runs_; }

  // The last event that a reader has dealt with. A new one starts before the first event of this run, and
  // that is on disk when this returns.
  std::int64_t open_cursor(const std::string& reader);
  // Never waits for the disk, so after a crash the reader may meet the events of its last second again.
  void move_cursor(const std::string& reader, std::int64_t sequence);

  EventLogStatus status() const;
  const std::filesystem::path& path() const { return path_; }

 private:
  using Cursors = std::map<std::string, std::int64_t>;
  struct Written {
    std::int64_t newest = 0;
    bool more_to_remove = false;
  };

  void write_until_stopped();
  bool write_waiting(std::unique_lock<std::mutex>& lock);
  Written write(const std::vector<Event>& events, const Cursors& cursors);

  std::filesystem::path path_;
  Retention retention_;

  // The writing thread's.
  Database writer_;
  std::vector<Event> batch_;  // kept after a failure, for the next attempt
  bool recovered_ = false;    // what the run before left open has been ended

  std::mutex reader_mutex_;  // never held together with mutex_
  Database reader_;

  const std::int64_t inherited_;  // the newest event of earlier runs
  const RunHistory runs_;

  mutable std::mutex mutex_;
  mutable std::condition_variable appended_;
  mutable std::condition_variable written_;
  std::vector<Event> queue_;
  Cursors moved_;        // and not yet written
  bool urgent_ = false;  // someone waits for them
  EventLogStatus status_;
  std::int64_t newest_ = 0;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace ocelli
