#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "service/sinks/receiver.h"
#include "service/sinks/sink_options.h"
#include "service/store/event_counter.h"

namespace ocelli {

struct SinkStatus {
  std::string id;
  std::string kind;
  std::string problem;  // why the latest attempt failed; empty if it did not
  std::int64_t undelivered = 0;
  // Since the start.
  std::int64_t delivered = 0;
  std::int64_t missed = 0;
};

// Carries the event log to one receiver, in order and at least once, on a thread of its own. Its backlog is
// the log itself, so a receiver that is down costs no memory. Any thread may call it.
class Sink {
 public:
  // `amend`, unless empty, is given each event before it is sent.
  Sink(EventLog& log, const std::string& kind, const DeliveryOptions& options,
       std::unique_ptr<Receiver> receiver, std::function<void(v1::Event&)> amend = {});

  // Asks it to end once it has delivered what is logged, or at its next failure.
  void finish();
  // What is still under way at the deadline, or when it is destroyed, is given up.
  void wait_until_finished(Instant deadline);

  SinkStatus status() const;

 private:
  void run(const std::stop_token& stop);
  bool deliver_next(const std::stop_token& stop);
  void report(const std::string& problem);
  EventQuery backlog() const;

  EventLog& log_;
  const std::string name_;  // of its cursor, and in the service's log
  const DeliveryOptions options_;
  const std::function<void(v1::Event&)> amend_;
  mutable EventCounter undelivered_;

  // The sink's thread's.
  std::unique_ptr<Receiver> receiver_;
  std::int64_t missed_until_ = 0;  // missed events are counted up to this one

  mutable std::mutex mutex_;  // never held during a call to the log or the receiver
  std::condition_variable_any changed_;
  SinkStatus status_;
  std::int64_t cursor_;
  bool finishing_ = false;
  bool finished_ = false;

  std::jthread thread_;
};

}  // namespace ocelli
