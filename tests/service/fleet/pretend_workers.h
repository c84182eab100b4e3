#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "service/api/requests.h"
#include "service/fleet/api/positions.h"
#include "service/fleet/api/workers.h"
#include "service/model/convert.h"
#include "service/model/names.h"

namespace ocelli::testing {

// A worker's event log, which answers as a real one does.
struct PretendLog {
  enum class State { up, down, suspended };

  std::vector<std::uint64_t> times_us;  // of each event ever logged
  std::int64_t removed = 0;             // by retention
  std::uint64_t tag = 1;                // of its state folder
  std::string run = "first";
  State state = State::up;

  std::int64_t newest() const { return std::ssize(times_us); }

  v1::Event event(std::int64_t sequence) const {
    v1::Event event;
    event.set_id(event_id(sequence));
    event.set_frame(sequence);
    *event.mutable_time() = to_message(UtcTime(std::chrono::microseconds(times_us.at(sequence - 1))));
    return event;
  }

  v1::ListEventsResponse list(const v1::ListEventsRequest& request) const {
    const auto query = query_of(request);
    const auto past = request.page_token().empty()
                          ? 0
                          : event_sequence(page_position(page_query(request), request.page_token()));
    std::vector<v1::Event> events;
    for (auto sequence = removed + 1; sequence <= newest(); ++sequence) {
      const bool early =
          !query.end || UtcTime(std::chrono::microseconds(times_us[sequence - 1])) < *query.end;
      if (early && (past == 0 || (query.newest_first ? sequence < past : sequence > past)))
        events.push_back(event(sequence));
    }
    if (query.newest_first) std::ranges::reverse(events);
    v1::ListEventsResponse page;
    if (std::ssize(events) > query.limit) page.set_next_page_token("more");
    page.mutable_events()->Add(events.begin(),
                               events.begin() + std::min<std::int64_t>(query.limit, std::ssize(events)));
    return page;
  }

  std::int64_t start_of(const v1::StreamEventsRequest& request) const {
    if (request.has_resume_token()) {
      const auto place = LogPlace::of(request.resume_token());
      if (place.run != tag || place.sequence > newest())
        throw Error(ErrorCode::failed_precondition, "another folder");
      return place.sequence;
    }
    if (!request.has_after_event_id()) return request.from_oldest() ? removed : newest();
    if (event_sequence(request.after_event_id()) > newest())
      throw Error(ErrorCode::not_found, "never logged");
    return event_sequence(request.after_event_id());
  }
};

// Workers in memory, on a clock that only waiting for them advances.
class PretendWorkers final : public fleet::Workers {
 public:
  Roster roster() override {
    Roster peers;
    for (const auto& [name, log] : logs) peers[name] = {log.run};
    return peers;
  }
  std::unique_ptr<Calls> calls() override { return std::make_unique<PretendCalls>(*this); }

  std::map<std::string, PretendLog> logs;
  Instant now;
  int replies = 0;  // that have been asked of the workers

 private:
  class PretendCalls final : public Calls {
   public:
    explicit PretendCalls(PretendWorkers& workers) : workers_(workers) {}

    void start(const std::string& worker, const Message& request, Seconds /*limit*/) override {
      calls_[worker] = {method_of(request).name(), request.SerializeAsString(), workers_.logs.at(worker).run};
    }
    void cancel(const std::string& worker) override { calls_.erase(worker); }

    std::optional<Arrival> next(Seconds limit) override {
      for (auto& [worker, call] : calls_) {
        Arrival arrival{.server = worker};
        try {
          const auto reply = answer(workers_.logs.at(worker), call);
          if (reply) {
            ++workers_.replies;
            return Arrival{worker, Arrival::Kind::reply, *reply};
          }
          if (!call.finished) continue;
        } catch (const Error& error) {
          arrival.failure = error;
        }
        calls_.erase(arrival.server);
        return arrival;
      }
      workers_.now += std::chrono::duration_cast<Instant::duration>(limit);
      return std::nullopt;
    }

   private:
    struct Call {
      std::string method;
      std::string request;
      std::string run;  // a connection to an earlier one hangs
      bool finished = false;
      std::optional<std::int64_t> position;
      Instant heartbeat_due;
    };

    std::optional<std::string> answer(const PretendLog& log, Call& call) const {
      if (log.state == PretendLog::State::down) throw Error(ErrorCode::unavailable, "down");
      if (log.state == PretendLog::State::suspended || call.finished || call.run != log.run)
        return std::nullopt;
      if (call.method == "StreamEvents") return stream(log, call);
      call.finished = true;
      v1::ListEventsRequest request;
      request.ParseFromString(call.request);
      return log.list(request).SerializeAsString();
    }

    std::optional<std::string> stream(const PretendLog& log, Call& call) const {
      v1::StreamEventsRequest request;
      request.ParseFromString(call.request);
      v1::StreamEventsResponse reply;
      if (!call.position) {
        call.position = log.start_of(request);
      } else if (*call.position < log.removed) {
        reply.set_missed_events(log.removed - std::exchange(*call.position, log.removed));
      } else if (*call.position < log.newest()) {
        *reply.mutable_event() = log.event(++*call.position);
      } else if (workers_.now < call.heartbeat_due) {
        return std::nullopt;
      }
      call.heartbeat_due =
          workers_.now + std::chrono::duration_cast<Instant::duration>(heartbeat_of(request));
      reply.set_resume_token(LogPlace{*call.position, log.tag}.token());
      return reply.SerializeAsString();
    }

    PretendWorkers& workers_;
    std::map<std::string, Call> calls_;
  };
};

}  // namespace ocelli::testing
