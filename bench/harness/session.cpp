#include "bench/harness/session.h"

#include <algorithm>

namespace ocelli::bench {

bool wanted(const Options& options, const std::string& part, const std::string& row) {
  const auto starts_row = [&](const std::string& start) { return row.starts_with(start); };
  return (options.parts.empty() || std::ranges::count(options.parts, part) > 0) &&
         (options.rows.empty() || std::ranges::any_of(options.rows, starts_row));
}

Footage& Session::footage() {
  if (!footage_) footage_.emplace(options_.clip);
  return *footage_;
}

bool Session::wants(Size size) const {
  return std::ranges::count(options_.sizes, size) > 0;
}

void Session::cell(const Key& key, const std::function<void(Record&)>& measure) const {
  if (!wants(key.part, key.row)) return;
  Record record{key};
  try {
    measure(record);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    record = {key, {}, error.what(), error.code()};
  }
  sink_(record);
}

void Session::describe(const std::string& row, const std::string& note, const Values& values) const {
  sink_({{"machine", row}, values, note});
}

}  // namespace ocelli::bench
