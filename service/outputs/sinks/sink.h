#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "ocelli/v1/system.pb.h"
#include "service/outputs/sinks/backlog.h"
#include "service/outputs/sinks/event_filter.h"
#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"
#include "service/store/event_counter.h"

namespace ocelli {

// Carries the event log to one receiver, at least once, on a thread of its own. Events go in order, unless
// that would keep a new one waiting behind a long backlog or a refusal. The backlog is the log itself, so a
// receiver that is down costs no memory. Any thread may call it.
class Sink {
 public:
  // `amend`, unless empty, is given each event before it is sent.
  Sink(EventLog& log, const std::string& kind, const DeliveryOptions& options,
       std::unique_ptr<Receiver> receiver, std::function<void(v1::Event&)> amend = {},
       EventFilter::HasLabels has_labels = {});

  void start();
  // Sends it ahead of any backlog, also during the wait after a failure, and returns how long that took.
  // Throws `failed_precondition` with the cause if it is not taken.
  Seconds test(Notice notice, const std::function<bool()>& stopping);

  // Asks it to end once it has delivered what is logged, or at its next failure.
  void finish();
  // What is still under way at the deadline, or when it is destroyed, is given up.
  void wait_until_finished(Instant deadline);

  const DeliveryOptions& options() const { return options_; }
  v1::System::Sink status() const;

 private:
  using Lane = Backlog::Lane;

  struct Trial {
    Notice notice;
    std::optional<Seconds> took;  // once it is over
    std::string failure;
  };

  void run_trial(Trial& trial, const std::stop_token& stop);
  void run(const std::stop_token& stop);
  bool step(const std::stop_token& stop);
  Seconds pause_after(const std::exception& error, Seconds& retry, const std::stop_token& stop);
  void count_missed(std::int64_t gone);  // the latest sequence number that retention has removed
  void let_current_overtake();
  void begin_round_if_due();
  EventQuery query_of(LogRange range, int limit) const;
  EventPage wanted_page(LogRange range, int limit);
  bool serve(Lane lane, const std::stop_token& stop);
  std::vector<Notice> notices_of(const EventPage& page) const;
  std::vector<RefusedNotice> offer(Lane lane, std::span<const Notice> notices, const std::stop_token& stop);
  std::vector<RefusedNotice> offer_again(std::span<const Notice> notices, std::vector<RefusedNotice> refusals,
                                         const std::stop_token& stop);
  void settle(Lane lane, const EventPage& page, const std::vector<RefusedNotice>& refusals);
  void report(const std::string& problem);

  EventLog& log_;
  const std::string kind_;
  const std::string name_;  // of its cursor, and in the service's log
  const DeliveryOptions options_;
  const std::function<void(v1::Event&)> amend_;
  mutable EventCounter counter_;

  // Guards the next five, and what a trial gives, and is never held during a call to the log or the receiver.
  mutable std::mutex mutex_;
  v1::System::Sink status_;
  Backlog backlog_;               // only the sink's thread changes it, and so may read it without the mutex
  std::shared_ptr<Trial> trial_;  // that waits for the thread
  bool finishing_ = false;
  bool finished_ = false;
  std::condition_variable_any changed_;

  // The sink's thread's.
  std::unique_ptr<Receiver> receiver_;
  EventFilter filter_;
  std::int64_t missed_until_ = 0;  // missed events are counted up to this one
  std::int64_t newest_sent_;
  std::deque<Seconds> paces_;  // the time for an event, in the latest deliveries
  Instant overtaking_due_;
  Instant overtaken_due_;  // after a failure in that lane, which must not hold up the current one
  Seconds overtaken_retry_;
  std::string trouble_;              // with the latest notice that was offered
  std::map<Lane, Instant> doubted_;  // since when the lane's first notice has failed as MaybeRefused
  bool set_aside_in_doubt_ = false;
  Instant patience_due_;  // until then, a refused notice gets no second try
  std::optional<Instant> round_due_;
  Seconds round_wait_;

  std::jthread thread_;
};

}  // namespace ocelli
