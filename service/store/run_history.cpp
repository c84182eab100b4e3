#include "service/store/run_history.h"

#include "service/model/names.h"
#include "service/store/event_table.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::int64_t runs_kept = 10'000;

}  // namespace

RunHistory::RunHistory(Database& database) {
  for (auto rows = database.prepare("SELECT first_sequence, tag FROM runs"); rows.step();) {
    tags_[rows.integer(0)] = rows.integer(1);
  }
  tags_[kept_events(database).newest + 1] = database.integer("SELECT random()");
}

void RunHistory::record(Database& database) const {
  const auto& [first_sequence, tag] = *tags_.rbegin();
  database.prepare("REPLACE INTO runs VALUES (?, ?)").bind(first_sequence).bind(tag).step();
  // The first row stays, and stands for the runs that are forgotten.
  database
      .prepare(
          "DELETE FROM runs WHERE first_sequence BETWEEN 1 AND "
          "(SELECT first_sequence FROM runs ORDER BY first_sequence DESC LIMIT 1 OFFSET ?)")
      .bind(runs_kept)
      .step();
}

std::string RunHistory::token(std::int64_t sequence) const {
  auto run = tags_.upper_bound(sequence);
  if (run != tags_.begin()) --run;
  return LogPlace{sequence, static_cast<std::uint64_t>(run->second)}.token();
}

std::int64_t RunHistory::sequence(std::string_view token, std::int64_t newest) const {
  const auto sequence = LogPlace::of(token).sequence;
  if (sequence > newest || token != this->token(sequence)) {
    throw Error(
        ErrorCode::failed_precondition,
        "the resume token is of another state folder, or of a time after the backup that this one was "
        "restored from; start again from the oldest event, or from now");
  }
  return sequence;
}

}  // namespace ocelli
