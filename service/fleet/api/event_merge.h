#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "service/fleet/api/positions.h"
#include "service/fleet/api/workers.h"

namespace ocelli::fleet {

// One subscriber's stream of every worker's events. It keeps no events, only its place in each worker's log,
// and every message carries all of those places. It runs on the subscriber's thread, and no other.
class EventMerge {
 public:
  using Reply = v1::StreamEventsResponse;

  // `utc` is the time of day now. Throws invalid_argument for a request that is wrong.
  EventMerge(Workers& workers, const v1::StreamEventsRequest& request, UtcTime utc,
             std::function<Instant()> now = std::chrono::steady_clock::now);

  // An event, a gap, or a change in which workers are unreachable. It may come back empty before `limit`.
  std::optional<Reply> next(Seconds limit);
  Reply heartbeat() const { return completed({}); }

  // A stream that starts now asks each worker where its log ends. This says whether all have answered.
  bool settled() const;
  // Those that have not are read from the time of day at which it started.
  void settle();

 private:
  struct Feed {
    enum class Stage { idle, locating, opening, following };

    Stage stage = Stage::idle;
    std::string run;
    bool at_end = false;    // the first attempt is to start wherever the log ends
    bool at_start = false;  // what retention has removed from the log was wanted
    Instant retry;
    Seconds heard{};  // by listened_
  };

  void review();
  void open(const std::string& worker, Feed& feed);
  void follow(const std::string& worker, Feed& feed, const v1::StreamEventsRequest& request);
  void fail(const std::string& worker, Feed& feed);
  std::optional<Reply> located(const std::string& worker, Feed& feed, const std::string& bytes);
  std::optional<Reply> received(const std::string& worker, Feed& feed, const std::string& bytes);
  std::optional<Reply> take(const Calls::Arrival& arrival);
  Reply start_over(const std::string& worker, Feed& feed);
  Position position(const std::string& worker) const;
  Reply completed(Reply reply) const;

  Workers& workers_;
  std::function<Instant()> now_;
  std::unique_ptr<Calls> calls_;
  v1::StreamEventsRequest filter_;
  Positions positions_;
  std::map<std::string, Feed> feeds_;
  std::set<std::string> unreachable_;
  bool changed_ = false;  // unreachable_, since the last message
  Instant review_due_;
  // Time spent waiting for the workers. That spent waiting for the subscriber is not their silence.
  Seconds listened_{};
};

}  // namespace ocelli::fleet
