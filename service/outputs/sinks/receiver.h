#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "service/outputs/evidence/evidence_file.h"
#include "vision/error.h"
#include "vision/time.h"

namespace ocelli {

// The types of the notices that are no events.
inline constexpr std::string_view missed_type = "EVENTS_MISSED";
inline constexpr std::string_view test_type = "TEST";

// An event, a test, or the news that some events were missed.
struct Notice {
  std::string id;      // the same at every attempt, and no other notice's in any state folder
  std::string camera;  // empty in the news of a gap
  std::string type;
  std::string json;
  v1::Event event;  // as it is sent; a test has only its time and its links
  EvidenceKey key;  // of that event in this service's log
  std::int64_t missed = 0;
};

// The receiver asked not to be tried again for a while.
class RetryLater : public Error {
 public:
  RetryLater(const std::string& message, Seconds wait)
      : Error(ErrorCode::unavailable, message), wait_(wait) {}

  Seconds wait() const { return wait_; }

 private:
  Seconds wait_;
};

// The receiver failed in a way that may be its own trouble, or may be caused by the notice that it was given.
class MaybeRefused : public RetryLater {
 public:
  using RetryLater::RetryLater;
};

// The receiver works, and will not have this notice.
struct RefusedNotice {
  std::size_t index = 0;  // among those that were sent together
  std::string reason;
};

// The far end of a sink, for that sink's thread. A call throws if it fails, and at once if `stop` is asked
// for.
class Receiver {
 public:
  virtual ~Receiver() = default;

  // The most events that it takes at once.
  virtual int window() const = 0;
  // Before every delivery, and several times a second between them. Returns any problem that need not keep
  // events waiting.
  virtual std::string tend(const std::stop_token& /*stop*/) { return {}; }
  // While no event waits. It does a little of what is less urgent, and returns whether there may be more.
  virtual bool use_idle_time(const std::stop_token& /*stop*/) { return false; }
  // Is given from one to window() notices, and returns when each is acknowledged or refused.
  virtual std::vector<RefusedNotice> deliver(std::span<const Notice> notices,
                                             const std::stop_token& stop) = 0;
};

}  // namespace ocelli
