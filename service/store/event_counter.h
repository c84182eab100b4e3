#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "service/store/event_log.h"

namespace ocelli {

// Counts the events that pass one filter, again and again. It counts them in blocks and remembers the whole
// ones. Any thread may call it.
class EventCounter {
 public:
  EventCounter(EventLog& log, EventQuery filter) : log_(log), filter_(std::move(filter)) {}

  // Of those kept. So that no call takes long, the first few on a very long range give an estimate.
  std::int64_t count(LogRange range);

 private:
  std::int64_t count_between(std::int64_t after, std::int64_t last);

  EventLog& log_;
  const EventQuery filter_;
  std::mutex mutex_;                             // before the log's
  std::map<std::int64_t, std::int64_t> blocks_;  // by the sequence number before their first
};

}  // namespace ocelli
