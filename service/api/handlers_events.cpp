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
  for (auto& event : page.events) *response.add_events() = std::move(event);
  return response;
}

void Handlers::stream_events(const v1::StreamEventsRequest& request,
                             Subscriber<v1::StreamEventsResponse>& subscriber) {
  EventLog& log = backend_.events();
  auto query = filter_of(request);
  query.limit = events_per_read;
  // Asking the file, as a listed event may be there a moment before newest() says so.
  const auto kept = log.read({.limit = 0});
  query.after = request.from_oldest() ? kept.oldest - 1 : kept.newest;
  if (request.has_after_event_id()) query.after = event_sequence(request.after_event_id());
  if (query.after > kept.newest) {
    throw Error(ErrorCode::not_found, "this service has never logged event " + request.after_event_id());
  }
  const Seat seat(*this);
  subscriber.subscribed();

  while (!subscriber.gone()) {
    const bool last = stopping_;
    if (!log.wait_after(query.after, last ? std::chrono::milliseconds(0) : poll_interval)) {
      if (last) throw stopping();
      continue;
    }
    auto page = log.read(query);
    v1::StreamEventsResponse reply;
    reply.set_missed_events(std::max<std::int64_t>(0, page.oldest - 1 - query.after));
    if (reply.missed_events() > 0 && !subscriber.send(reply)) return;
    reply.clear_missed_events();
    query.after =
        std::ssize(page.events) < query.limit ? page.newest : event_sequence(page.events.back().id());
    for (auto& event : page.events) {
      *reply.mutable_event() = std::move(event);
      if (!subscriber.send(reply)) return;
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
  if (std::isnan(interval.count()) || interval < poll_interval || interval > std::chrono::hours(1)) {
    throw InvalidSetting("interval_seconds",
                         fmt::format("must be from 0.1 to 3600, not {}", interval.count()));
  }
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
