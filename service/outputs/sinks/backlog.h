#pragma once

#include <cstdint>
#include <limits>

#include "service/store/cursor.h"

namespace ocelli {

// The events that a receiver is owed, in three lanes. It is a value, for one thread.
class Backlog {
 public:
  enum class Lane {
    current,    // everything after the cursor
    overtaken,  // passed by, to get to newer events; the latest range comes first
    refused,    // set aside, and offered again in rounds
  };
  // Of each lane, so that a cursor stays small.
  static constexpr std::size_t max_ranges = 1000;

  explicit Backlog(Cursor cursor) : cursor_(std::move(cursor)) {}

  const Cursor& cursor() const { return cursor_; }

  // What the lane is to send next, oldest first. An empty range if there is nothing.
  LogRange next(Lane lane) const;
  // The start of next(), up to `through`, has been dealt with.
  void advance(Lane lane, std::int64_t through);

  // Moves the current events up to `through` to the overtaken lane. Past the limit, the two oldest ranges
  // become one, and what lay between them is sent twice.
  void overtake(std::int64_t through);
  // After advance() has passed them. Past the limit, the oldest range is given up, and this returns false.
  bool set_aside(LogRange range);
  void begin_round() { offered_ = 0; }

  // How many events of the range, whatever their camera and type, are current or overtaken.
  std::int64_t owed(LogRange range) const;

 private:
  static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max() - 1;

  Cursor cursor_;
  std::int64_t offered_ = endless;  // of the refused events, in this round
};

}  // namespace ocelli
