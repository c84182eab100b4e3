#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "service/api/handlers.h"
#include "service/api/requests.h"
#include "service/model/convert.h"
#include "service/model/event_kinds.h"
#include "service/model/names.h"
#include "service/outputs/evidence/privacy.h"

namespace ocelli {
namespace {

// All that a subscriber to events ever holds in memory.
constexpr int events_per_read = 256;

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

v1::Evidence::Kind kind_of(EvidenceFormat format) {
  return format == EvidenceFormat::jpeg ? v1::Evidence::PICTURE : v1::Evidence::CLIP;
}

const char* mime_type_of(EvidenceFormat format) {
  if (format == EvidenceFormat::jpeg) return "image/jpeg";
  return format == EvidenceFormat::mp4 ? "video/mp4" : "video/quicktime";
}

}  // namespace

void Handlers::add_event_handlers() {
  add_handlers(&Handlers::list_events, &Handlers::stream_events, &Handlers::stream_frames,
               &Handlers::get_evidence, &Handlers::delete_evidence);
}

v1::ListEventsResponse Handlers::list_events(const v1::ListEventsRequest& request,
                                             const Cancelled& cancelled) {
  auto query = query_of(request);
  const int size = query.limit++;
  if (!request.page_token().empty()) {
    (query.newest_first ? query.before : query.after) =
        event_sequence(page_position(page_query(request), request.page_token()));
  }

  ListThrottle::Turn turn(lists_, cancelled);
  query.pause = [&] { turn.pause(); };
  auto page = node_.events().read(query);
  v1::ListEventsResponse response;
  if (std::ssize(page.events) > size) {
    page.events.pop_back();
    response.set_next_page_token(page_token(page_query(request), page.events.back().id()));
  }
  for (auto& event : page.events) *response.add_events() = std::move(event);
  list_evidence(response);
  return response;
}

void Handlers::stream_events(const v1::StreamEventsRequest& request,
                             const ReplyStream<v1::StreamEventsResponse>& subscriber) {
  EventLog& log = node_.events();
  auto query = query_of(request);
  query.limit = events_per_read;
  query.after = start_of(request, log);
  const Seconds heartbeat = heartbeat_of(request);
  const StreamSlot slot = subscriber_slot();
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
    const bool last = ending();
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
                             const ReplyStream<v1::StreamFramesResponse>& subscriber) {
  const auto ids = cameras_of(request);
  for (const auto& id : ids) node_.camera(id);
  const StreamSlot slot = subscriber_slot();
  FrameFeed::Subscription subscription(node_.frames(), {ids.begin(), ids.end()});
  subscriber.subscribed();

  while (!ending()) {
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

v1::Event Handlers::logged_event(const std::string& id) {
  const auto sequence = event_sequence(id);
  auto page = node_.events().read({.after = sequence - 1, .before = sequence + 1});
  if (page.events.empty()) throw Error(ErrorCode::not_found, "the log holds no event " + id);
  return std::move(page.events.front());
}

void Handlers::list_evidence(v1::ListEventsResponse& page) {
  std::map<std::string, std::vector<PastPrivacy>> privacy;  // by camera
  for (v1::Event& event : *page.mutable_events()) {
    const EvidenceKey key = evidence_key(event);
    for (const auto& [format, size] : node_.evidence().formats(key)) {
      event.add_evidence(kind_of(format));
      if (format == EvidenceFormat::jpeg) continue;
      if (!privacy.contains(event.camera())) privacy[event.camera()] = node_.privacy(event.camera());
      for (const PastPrivacy& areas : privacy[event.camera()]) {
        if (key.sequence <= areas.through) apply_privacy(areas.analysis, event);
      }
    }
  }
}

v1::Evidence Handlers::get_evidence(const v1::GetEvidenceRequest& request) {
  if (!v1::Evidence::Kind_IsValid(request.kind())) throw InvalidSetting("kind", "has no such value");
  const auto kind = request.kind() == v1::Evidence::CLIP ? v1::Evidence::CLIP : v1::Evidence::PICTURE;
  const v1::Event event = logged_event(request.event_id());
  const EvidenceKey key = evidence_key(event);
  for (const auto& [format, size] : node_.evidence().formats(key)) {
    auto bytes = kind_of(format) == kind ? node_.evidence().read(key, format) : std::nullopt;
    if (!bytes) continue;
    v1::Evidence evidence;
    evidence.set_mime_type(mime_type_of(format));
    evidence.set_data(std::move(*bytes));
    v1::Analysis covering;
    for (const PastPrivacy& areas : node_.privacy(event.camera())) {
      if (key.sequence <= areas.through) covering.mutable_privacy()->MergeFrom(areas.analysis.privacy());
    }
    apply_privacy(covering, evidence);
    return evidence;
  }
  const std::string why = kind_of(event.type()).evidence()
                              ? fmt::format(
                                    "camera {} kept none of it, or it is not finished yet, or the quota or "
                                    "an admin has removed it",
                                    event.camera())
                              : "none is kept for the type " + v1::Event::Type_Name(event.type());
  throw Error(ErrorCode::not_found, fmt::format("event {} has no {}: {}", event.id(),
                                                kind == v1::Evidence::CLIP ? "clip" : "picture", why));
}

v1::DeleteEvidenceResponse Handlers::delete_evidence(const v1::DeleteEvidenceRequest& request) {
  auto query = query_of(request);
  EvidenceStore& store = node_.evidence();
  v1::DeleteEvidenceResponse response;
  const auto erase = [&](const v1::Event& event) {
    const EvidenceKey key = evidence_key(event);
    for (const auto& [format, size] : store.formats(key)) {
      response.set_deleted_files(response.deleted_files() + 1);
      response.set_deleted_bytes(response.deleted_bytes() + static_cast<std::int64_t>(size));
    }
    if (!request.validate_only()) store.erase(key);
  };
  if (!request.event_id().empty()) {
    erase(logged_event(request.event_id()));
    return response;
  }
  query.types = types_with_evidence();
  query.before = node_.events().newest() + 1;
  while (query.after + 1 < query.before) {
    const auto page = node_.events().read(query);
    for (const v1::Event& event : page.events) erase(event);
    query.after = page.reached;
  }
  return response;
}

}  // namespace ocelli
