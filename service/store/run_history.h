#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "service/store/database.h"

namespace ocelli {

// Which run of the service logged each event. A restored copy of a state folder numbers its next events as
// the original did, so a place in the log is named by its number and a random tag of that run. Any thread may
// call it.
class RunHistory {
 public:
  RunHistory() = default;
  // Begins a run, whose first event will be the one after the newest.
  explicit RunHistory(Database& database);

  // Within the transaction that logs this run's first event.
  void record(Database& database) const;

  // Names the place after this event, or for 0 the start. No other log gives the same name to any place.
  std::string token(std::int64_t sequence) const;
  // Throws invalid_argument for what is no token, and failed_precondition for one of another log.
  std::int64_t sequence(std::string_view token, std::int64_t newest) const;

 private:
  std::map<std::int64_t, std::int64_t> tags_;  // by first sequence number; the last is this run
};

}  // namespace ocelli
