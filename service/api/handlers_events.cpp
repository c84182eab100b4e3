#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>

#include "service/api/frame_feed.h"
#include "service/api/handlers.h"
#include "service/api/names.h"
#include "service/messages/convert.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

// How soon an idle stream notices that its subscriber has gone or that the service is stopping.
constexpr std::chrono::milliseconds poll_interval(100);
// All that a subscriber to events ever holds in memory.
constexpr int events_per_read = 256;

template <typename Request>
std::vector<std::string> cameras_of(const Request& request) {
  constexpr int most = 10'000;
  if (request.cameras_size() > most)
    throw InvalidSetting("cameras", fmt::format("must name at most {}", most));
  std::vector<std::string> ids;
  for (const auto& camera : request.cameras()) ids.push_back(camera_id_of_either(camera));
  return ids;
}

template <typename Request>
EventQuery filter_of(const Request& request) {
  const std::set<int> types(request.types().begin(), request.types().end());
  for (const int type : types) {
    if (type == v1::Event::TYPE_UNSPECIFIED || !v1::Event::Type_IsValid(type)) {
      throw InvalidSetting("types", fmt::format("has no value numbered {}", type));
    }
  }
  return {.cameras = cameras_of(request), .types = {types.begin(), types.end()}};
}

void require_interval(const char* field, Seconds interval) {
  if (std::isnan(interval.count()) || interval < poll_interval || interval > std::chrono::hours(1)) {
    throw InvalidSetting(field, fmt::format("must be from 0.1 to 3600, not {}", interval.count()));
  }
}

// The sequence number of the last event that the subscriber does not want.
std::int64_t start_of(const v1::StreamEventsRequest& request, EventLog& log) {
  // Asking the file, as a listed event may be there a moment before newest() says so.
  const auto kept = log.read({.limit = 0});
  if (request.has_resume_token()) return log.runs().sequence(request.resume_token(), kept.newest);
  if (!request.has_after_event_id()) return request.from_oldest() ? kept.oldest - 1 : kept.newest;
  const auto after = event_sequence(request.after_event_id());
  if (after > kept.newest) {
    throw Error(ErrorCode::not_found, "this service has never logged event " + request.after_event_id());
  }
  return after;
}

Seconds heartbeat_of(const v1::StreamEventsRequest& request) {
  const Seconds interval(request.heartbeat_seconds());
  if (interval.count() != 0) require_interval("heartbeat_seconds", interval);
  return interval;
}

// Gives `send` each message with the position that it leaves the subscriber at, until that returns false.
template <typename Send>
bool send_page(EventPage page, const Send& send) {
  if (page.missed > 0) {
    v1::StreamEventsResponse gap;
    gap.set_missed_events(page.missed);
    if (!send(gap, page.oldest - 1)) return false;
  }
  return std::ranges::all_of(page.events, [&](v1::Event& event) {
    const auto position = event_sequence(event.id());
    v1::StreamEventsResponse reply;
    *reply.mutable_event() = std::move(event);
    return send(std::move(reply), position);
  });
}

Error stopping() {
  return {ErrorCode::unavailable, "the service is stopping"};
}

}  // namespace

// A stream holds a thread for as long as it is open, so their number is limited.
class Handlers::Seat {
 public:
  explicit Seat(Handlers& handlers) : taken_(handlers.subscribers_) {
    if (++taken_ <= handlers.options_.max_subscribers) return;
    --taken_;
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("{} streams are open already, which is the limit set by max_subscribers",
                            handlers.options_.max_subscribers));
  }
  ~Seat() { --taken_; }
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;

 private:
  std::atomic<int>& taken_;
};

v1::ListEventsResponse Handlers::list_events(const v1::ListEventsRequest& request) {
  auto query = filter_of(request);
  if (request.has_start_time()) query.start = to_time(request.start_time());
  if (request.has_end_time()) query.end = to_time(request.end_time());
  if (query.start && query.end && *query.start > *query.end) {
    throw InvalidSetting("start_time", "must not be after end_time");
  }
  query.newest_first = request.newest_first();
  const int size = page_size(request.page_size());
  query.limit = size + 1;

  auto unpaged = request;
  unpaged.clear_page_size();
  unpaged.clear_page_token();
  const auto token_query = "events" + unpaged.SerializeAsString();
  if (!request.page_token().empty()) {
    (query.newest_first ? query.before : query.after) =
        event_sequence(page_position(token_query, request.page_token()));
  }

  auto page = backend_.events().read(query);
  v1::ListEventsResponse response;
  if (std::ssize(page.events) > size) {
    page.events.pop_back();
    response.set_next_page_token(page_token(token_query, page.events.back().id()));
  }
  for (auto& event : page.events) list_evidence(*response.add_events() = std::move(event));
  return response;
}

void Handlers::stream_events(const v1::StreamEventsRequest& request,
                             Subscriber<v1::StreamEventsResponse>& subscriber) {
  EventLog& log = backend_.events();
  auto query = filter_of(request);
  query.limit = events_per_read;
  query.after = start_of(request, log);
  const Seconds heartbeat = heartbeat_of(request);
  const Seat seat(*this);
  subscriber.subscribed();

  // The first heartbeat goes at once, so that the subscriber has a token before any event.
  std::optional<Instant> sent;
  const auto send = [&](v1::StreamEventsResponse reply, std::int64_t position) {
    reply.set_resume_token(log.runs().token(position));
    sent = std::chrono::steady_clock::now();
    return subscriber.send(reply);
  };
  const auto heartbeat_due = [&] {
    return heartbeat > Seconds(0) && (!sent || std::chrono::steady_clock::now() - *sent >= heartbeat);
  };
  while (!subscriber.gone()) {
    if (heartbeat_due() && !send({}, query.after)) return;
    const bool last = stopping_;
    if (log.wait_after(query.after, last ? std::chrono::milliseconds(0) : poll_interval)) {
      auto page = log.read(query);
      query.after = page.reached;
      if (!send_page(std::move(page), send)) return;
    } else if (last) {
      throw stopping();
    }
  }
}

void Handlers::stream_frames(const v1::StreamFramesRequest& request,
                             Subscriber<v1::StreamFramesResponse>& subscriber) {
  const auto ids = cameras_of(request);
  for (const auto& id : ids) backend_.camera(id);
  const Seat seat(*this);
  FrameFeed::Subscription subscription(backend_.frames(), {ids.begin(), ids.end()});
  subscriber.subscribed();

  while (!stopping_) {
    const auto frame = subscription.next(poll_interval);
    if (!frame) {
      if (subscriber.gone()) return;
      continue;
    }
    auto reply = to_message(frame->camera, frame->report);
    reply.set_missed_frames(frame->missed);
    if (!subscriber.send(reply)) return;
  }
  throw stopping();
}

void Handlers::watch_capacity(const v1::WatchCapacityRequest& request,
                              Subscriber<v1::WatchCapacityResponse>& subscriber) {
  const Seconds interval(request.has_interval_seconds() ? request.interval_seconds() : 2);
  require_interval("interval_seconds", interval);
  v1::WatchCapacityResponse reply;
  const auto refresh = [&] {
    *reply.mutable_devices() = get_capacity(request.query()).devices();
    *reply.mutable_time() = to_message(std::chrono::system_clock::now());
  };
  refresh();
  const Seat seat(*this);
  subscriber.subscribed();

  while (subscriber.send(reply)) {
    for (const auto due = std::chrono::steady_clock::now() + interval;
         std::chrono::steady_clock::now() < due;) {
      if (stopping_) throw stopping();
      if (subscriber.gone()) return;
      std::this_thread::sleep_for(poll_interval);
    }
    refresh();
  }
}

}  // namespace ocelli
