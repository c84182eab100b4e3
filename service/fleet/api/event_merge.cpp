#include "service/fleet/api/event_merge.h"

#include <algorithm>

#include "service/api/requests.h"
#include "service/fleet/api/event_list.h"
#include "service/model/names.h"
#include "service/store/event_table.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using Kind = Position::Kind;

constexpr auto review_interval = 250ms;
constexpr auto retry_interval = 500ms;
constexpr Seconds worker_heartbeat{3};
constexpr Seconds silence_limit{8};  // a suspended worker, or one without power, closes no connection
constexpr Seconds locate_limit{30};  // finding a time takes a scan of the log

// A worker that joins is read from its first event, but one that brings an old volume along must not replay
// last month's alarms. This is how far before the stream's start it is read, and far more than clocks differ.
constexpr std::uint64_t joiner_margin_us = std::chrono::microseconds(5min).count();

Position for_joiners(std::uint64_t start_us) {
  return {Kind::since, 0, start_us - std::min(start_us, joiner_margin_us)};
}

v1::ListEventsRequest last_before(std::uint64_t time_us) {
  v1::ListEventsRequest request;
  request.mutable_end_time()->set_seconds(static_cast<std::int64_t>(time_us / 1'000'000));
  request.mutable_end_time()->set_nanos(static_cast<int>(time_us % 1'000'000 * 1000));
  request.set_newest_first(true);
  request.set_page_size(1);
  return request;
}

}  // namespace

EventMerge::EventMerge(Workers& workers, const v1::StreamEventsRequest& request, UtcTime utc,
                       std::function<Instant()> now)
    : workers_(workers), now_(std::move(now)), calls_(workers.calls()), filter_(request) {
  query_of(request);
  filter_.clear_start();
  filter_.set_heartbeat_seconds(worker_heartbeat.count());
  if (request.has_resume_token()) {
    positions_ = resume_positions(request.resume_token());
  } else if (request.has_after_event_id()) {
    const auto id = FleetEventId::parse(request.after_event_id());
    // As in a list, events of one time go by the names of their workers.
    for (const auto& entry : workers.roster()) {
      positions_[entry.first] = {Kind::since, 0, id.time_us + (entry.first < id.worker ? 1 : 0)};
    }
    positions_[id.worker] = {Kind::after, id.sequence, id.time_us};
    positions_[""] = for_joiners(id.time_us);
  } else if (!request.from_oldest()) {
    const auto start_us = static_cast<std::uint64_t>(to_microseconds(utc));
    for (const auto& entry : workers.roster()) {
      positions_[entry.first] = {Kind::since, 0, start_us};
      feeds_[entry.first].at_end = true;
    }
    positions_[""] = for_joiners(start_us);
  }
  review();
}

Position EventMerge::position(const std::string& worker) const {
  auto found = positions_.find(worker);
  if (found == positions_.end()) found = positions_.find("");
  return found != positions_.end() ? found->second : Position();
}

EventMerge::Reply EventMerge::completed(Reply reply) const {
  reply.set_resume_token(resume_token(positions_));
  for (const auto& worker : unreachable_) reply.add_unreachable(worker);
  return reply;
}

bool EventMerge::settled() const {
  return std::ranges::none_of(feeds_, [](const auto& entry) { return entry.second.at_end; });
}

void EventMerge::settle() {
  for (auto& [worker, feed] : feeds_) {
    if (feed.at_end) fail(worker, feed);
  }
}

void EventMerge::review() {
  review_due_ = now_() + review_interval;
  const auto roster = workers_.roster();
  const auto left = [&](const auto& entry) { return !roster.contains(entry.first); };
  for (const auto& entry : feeds_) {
    if (!left(entry)) continue;
    calls_->cancel(entry.first);
    changed_ |= unreachable_.erase(entry.first) > 0;
  }
  std::erase_if(feeds_, left);
  // The place of a worker that has left is kept for its return, while there is room.
  if (positions_.size() + roster.size() > max_positions) {
    std::erase_if(positions_, [&](const auto& entry) { return !entry.first.empty() && left(entry); });
  }
  for (const auto& [worker, peer] : roster) {
    Feed& feed = feeds_[worker];
    const bool streaming = feed.stage == Feed::Stage::opening || feed.stage == Feed::Stage::following;
    const bool restarted = std::exchange(feed.run, peer.run) != peer.run;
    if (feed.stage == Feed::Stage::idle) {
      if (!peer.answers) {
        fail(worker, feed);
      } else if (now_() >= feed.retry) {
        open(worker, feed);
      }
    } else if (restarted) {
      feed.at_end = false;
      open(worker, feed);
    } else if (streaming && listened_ - feed.heard > silence_limit) {
      fail(worker, feed);
    }
  }
}

void EventMerge::open(const std::string& worker, Feed& feed) {
  const Position from = position(worker);
  auto request = filter_;
  feed.at_start = false;
  if (from.kind == Kind::oldest) {
    request.set_from_oldest(true);
  } else if (from.kind == Kind::logged) {
    request.set_resume_token(LogPlace{from.sequence, from.mark}.token());
  } else if (!feed.at_end) {
    feed.stage = Feed::Stage::locating;
    return calls_->start(worker,
                         from.kind == Kind::since ? last_before(from.mark) : request_from(from.sequence),
                         locate_limit);
  }
  follow(worker, feed, request);
}

void EventMerge::follow(const std::string& worker, Feed& feed, const v1::StreamEventsRequest& request) {
  feed.stage = Feed::Stage::opening;
  feed.heard = listened_;
  calls_->start(worker, request, {});
}

void EventMerge::fail(const std::string& worker, Feed& feed) {
  calls_->cancel(worker);
  feed.stage = Feed::Stage::idle;
  feed.at_end = false;
  feed.retry = now_() + retry_interval;
  changed_ |= unreachable_.insert(worker).second;
}

// The log that was being read is gone. Nobody knows how many of its events went unread, so they count as one.
EventMerge::Reply EventMerge::start_over(const std::string& worker, Feed& feed) {
  positions_[worker] = {};
  open(worker, feed);
  Reply gap;
  gap.set_missed_events(1);
  return gap;
}

std::optional<EventMerge::Reply> EventMerge::located(const std::string& worker, Feed& feed,
                                                     const std::string& bytes) {
  v1::ListEventsResponse list;
  if (!list.ParseFromString(bytes)) throw no_answer(worker);
  const Position from = position(worker);
  auto request = filter_;
  if (from.kind == Kind::after) {
    const auto kept = list.events().empty() ? FleetEventId() : FleetEventId::of(worker, list.events(0));
    if (kept.sequence == from.sequence && kept.time_us != from.mark) return start_over(worker, feed);
    request.set_after_event_id(event_id(from.sequence));
  } else if (!list.events().empty()) {
    request.set_after_event_id(list.events(0).id());
  } else {
    request.set_from_oldest(true);
    feed.at_start = true;
  }
  follow(worker, feed, request);
  return std::nullopt;
}

std::optional<EventMerge::Reply> EventMerge::received(const std::string& worker, Feed& feed,
                                                      const std::string& bytes) {
  Reply reply;
  if (!reply.ParseFromString(bytes)) throw no_answer(worker);
  const auto place = LogPlace::of(reply.resume_token());
  if (reply.has_event()) make_fleet_event(worker, *reply.mutable_event());
  // A worker's first message is a heartbeat, from just before the first event that it will send.
  if (std::exchange(feed.at_start, false)) reply.set_missed_events(place.sequence);
  positions_[worker] = {Kind::logged, place.sequence, place.run};
  feed.stage = Feed::Stage::following;
  feed.at_end = false;
  feed.heard = listened_;
  changed_ |= unreachable_.erase(worker) > 0;
  if (!reply.has_event() && reply.missed_events() == 0) return std::nullopt;
  return reply;
}

std::optional<EventMerge::Reply> EventMerge::take(const Calls::Arrival& arrival) {
  const std::string& worker = arrival.server;
  Feed& feed = feeds_.at(worker);
  if (arrival.kind == Calls::Arrival::Kind::opened) return std::nullopt;
  if (arrival.kind == Calls::Arrival::Kind::reply) {
    try {
      return feed.stage == Feed::Stage::locating ? located(worker, feed, arrival.reply)
                                                 : received(worker, feed, arrival.reply);
    } catch (const Error&) {
      // What one worker garbles must not end the others' events.
      fail(worker, feed);
      return std::nullopt;
    }
  }
  const auto code = arrival.failure ? arrival.failure->code() : ErrorCode::unavailable;
  const bool refused = code == ErrorCode::failed_precondition || code == ErrorCode::not_found;
  if (refused && feed.stage == Feed::Stage::opening && position(worker).kind != Kind::oldest) {
    return start_over(worker, feed);
  }
  fail(worker, feed);
  return std::nullopt;
}

std::optional<EventMerge::Reply> EventMerge::next(Seconds limit) {
  if (now_() >= review_due_) review();
  std::optional<Reply> reply;
  if (!changed_) {
    const Instant before = now_();
    const auto arrival = calls_->next(limit);
    listened_ += std::min<Seconds>(now_() - before, limit);  // more, and it was this process that slept
    if (arrival) reply = take(*arrival);
  }
  if (!std::exchange(changed_, false) && !reply) return std::nullopt;
  return completed(std::move(reply).value_or(Reply()));
}

}  // namespace ocelli::fleet
