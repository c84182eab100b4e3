#pragma once

#include <optional>

#include "pipeline/simulator/lateness.h"
#include "pipeline/simulator/timeline.h"

namespace ocelli {

// Where a feed's access units go. Neither call may block.
class FeedSink {
 public:
  virtual ~FeedSink() = default;

  // When the oldest access unit that the client has yet to take was due.
  virtual std::optional<Instant> waiting_since() = 0;
  // `time` is the access unit's time of display.
  virtual void send(const AccessUnit& unit, MediaTime time, Instant due) = 0;
};

// Decides what one client of a simulated camera is sent, and when.
//
// A camera runs by the clock whether it is watched or not. So that a client need not wait, it first gets the
// latest keyframe and what follows it, until the camera's next keyframe is due. One thread at a time.
class SimulatedFeed {
 public:
  // `origin` is when the camera's slot 0 was due.
  SimulatedFeed(const Timeline& timeline, Instant origin, Instant now, FeedSink& sink, Lateness& lateness);

  Instant due() const { return origin_ + timeline_.due(slot_); }
  // Sends or drops the access unit that is due.
  void advance(Instant now);

 private:
  const Timeline& timeline_;
  const Instant origin_;
  FeedSink& sink_;
  Lateness& lateness_;

  std::int64_t slot_;
  std::int64_t behind_;  // the access unit sent is that of so many slots earlier
  bool dropping_ = false;
};

}  // namespace ocelli
