#include "service/fleet/api/event_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "service/api/requests.h"
#include "service/fleet/api/positions.h"
#include "service/model/names.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds list_limit{3};
constexpr Seconds evidence_limit{30};

// The page that follows event `sequence` in the request's order, or for 0 the first.
v1::ListEventsRequest page_past(v1::ListEventsRequest request, std::int64_t sequence, int size) {
  request.set_page_size(size);
  request.set_page_token(sequence == 0 ? "" : page_token(page_query(request), event_id(sequence)));
  return request;
}

// Builds one page.
class Pager {
 public:
  Pager(Workers& workers, const v1::ListEventsRequest& request)
      : workers_(workers),
        request_(request),
        size_(query_of(request).limit),
        query_("fleet" + page_query(request)) {
    if (!request.page_token().empty()) positions_ = unpack(page_position(query_, request.page_token()));
  }

  v1::ListEventsResponse page(const std::function<bool()>& cancelled) {
    std::vector<std::string> all;
    for (const auto& entry : workers_.roster()) all.push_back(entry.first);
    // Twice an even share, and more from those that turn out to have more.
    fetch(all, std::min(size_, 2 * size_ / std::max(1, static_cast<int>(all.size())) + 4));
    v1::ListEventsResponse response;
    while (!heads_.empty() && response.events_size() < size_) {
      const std::string worker =
          heads_.extract(request_.newest_first() ? std::prev(heads_.end()) : heads_.begin()).value().second;
      Source& source = sources_.at(worker);
      v1::Event& event = *response.add_events() = std::move(source.events.front());
      source.events.pop_front();
      positions_[worker] = {Position::Kind::after, event_sequence(event.id())};
      make_fleet_event(worker, event);
      if (!source.events.empty()) {
        queue_head(worker);
      } else if (source.more) {
        if (cancelled && cancelled()) throw Error(ErrorCode::unavailable, "the call was cancelled");
        fetch({worker}, size_ - response.events_size() + 1);
      }
    }
    if (!heads_.empty()) response.set_next_page_token(page_token(query_, pack(positions_)));
    for (const auto& worker : unreachable_) response.add_unreachable(worker);
    return response;
  }

 private:
  struct Source {
    std::deque<v1::Event> events;
    bool more = false;
  };

  void queue_head(const std::string& worker) {
    heads_.emplace(FleetEventId::of(worker, sources_.at(worker).events.front()).time_us, worker);
  }

  void fetch(const std::vector<std::string>& names, int size) {
    std::map<std::string, v1::ListEventsRequest> requests;
    for (const auto& worker : names) {
      const auto known = positions_.find(worker);
      const auto past = known == positions_.end() ? 0 : known->second.sequence;
      if (!request_.newest_first() || past != 1) requests[worker] = page_past(request_, past, size);
    }
    auto answers = ask_each<v1::ListEventsResponse>(workers_, requests, list_limit);
    for (const auto& entry : answers.failures) unreachable_.insert(entry.first);
    for (auto& [worker, reply] : answers.replies) {
      Source& source = sources_[worker];
      std::ranges::move(*reply.mutable_events(), std::back_inserter(source.events));
      source.more = !reply.next_page_token().empty();
      // Or what the worker logs meanwhile would turn up on a later page, among older events.
      if (request_.newest_first()) {
        const auto newest = source.events.empty() ? 0 : event_sequence(source.events.front().id());
        positions_[worker] = {Position::Kind::after, newest + 1};
      }
      if (!source.events.empty()) queue_head(worker);
    }
  }

  Workers& workers_;
  const v1::ListEventsRequest& request_;
  int size_;
  std::string query_;
  Positions positions_;
  std::map<std::string, Source> sources_;
  std::set<std::pair<std::uint64_t, std::string>> heads_;  // the time of each worker's next event
  std::set<std::string> unreachable_;
};

}  // namespace

v1::ListEventsResponse list_events(Workers& workers, const v1::ListEventsRequest& request,
                                   const std::function<bool()>& cancelled) {
  return Pager(workers, request).page(cancelled);
}

v1::ListEventsRequest request_from(std::int64_t sequence) {
  return page_past({}, sequence - 1, 1);
}

// The worker may have lost its state, and given the number to another event.
FoundEvent find_event(Workers& workers, const std::string& fleet_id) {
  const auto id = FleetEventId::parse(fleet_id);
  v1::ListEventsResponse kept;
  call_one(workers, id.worker, request_from(id.sequence), kept, list_limit);
  if (kept.events().empty() || FleetEventId::of(id.worker, kept.events(0)) != id) {
    throw Error(ErrorCode::not_found, "the log of worker " + id.worker + " holds no event " + fleet_id);
  }
  return {id.worker, kept.events(0)};
}

v1::DeleteEvidenceResponse delete_evidence(Workers& workers, const v1::DeleteEvidenceRequest& request) {
  query_of(request);
  v1::DeleteEvidenceResponse total;
  if (!request.event_id().empty()) {
    const auto [worker, event] = find_event(workers, request.event_id());
    auto forwarded = request;
    forwarded.set_event_id(event.id());
    call_one(workers, worker, forwarded, total, evidence_limit);
    return total;
  }
  // One that has stopped still has its volume.
  std::map<std::string, v1::DeleteEvidenceRequest> requests;
  for (const auto& entry : workers.roster()) requests[entry.first] = request;
  const auto answers = ask_each<v1::DeleteEvidenceResponse>(workers, requests, evidence_limit);
  for (const auto& [worker, reply] : answers.replies) {
    total.set_deleted_files(total.deleted_files() + reply.deleted_files());
    total.set_deleted_bytes(total.deleted_bytes() + reply.deleted_bytes());
  }
  if (answers.failures.empty()) return total;
  const auto& [worker, failure] = *answers.failures.begin();
  throw Error(
      failure.code(),
      fmt::format("the evidence on worker {} stays ({}); files {} on the others: {}", worker, failure.what(),
                  request.validate_only() ? "found" : "deleted", total.deleted_files()));
}

}  // namespace ocelli::fleet
