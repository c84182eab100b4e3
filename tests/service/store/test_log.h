#pragma once

#include <filesystem>

#include "service/store/event_log.h"

namespace ocelli::testing {

struct OwnStore {
  explicit OwnStore(const std::filesystem::path& path) : own_store(path) {}
  Store own_store;
};

// An event log with a database to itself.
struct TestLog : OwnStore, EventLog {
  TestLog(const std::filesystem::path& path, Retention retention,
          std::function<Instant()> clock = Instant::clock::now)
      : OwnStore(path), EventLog(own_store, retention, std::move(clock)) {}
};

}  // namespace ocelli::testing
