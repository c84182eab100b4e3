#include "service/api/requests.h"
#include "service/fleet/api/event_list.h"
#include "service/fleet/api/event_merge.h"
#include "service/fleet/api/fleet_api.h"
#include "service/fleet/api/frame_relay.h"
#include "service/outputs/evidence/privacy.h"

namespace ocelli::fleet {
namespace {

using Clock = std::chrono::steady_clock;

// Waits briefly until the workers have a subscription, and returns what came meanwhile.
template <typename Reply, typename Source>
std::vector<Reply> until_settled(Source& source) {
  constexpr std::size_t most = 1024;
  const auto deadline = Clock::now() + std::chrono::seconds(2);
  std::vector<Reply> early;
  while (!source.settled() && early.size() < most && Clock::now() < deadline) {
    if (auto reply = source.next(poll_interval)) early.push_back(std::move(*reply));
  }
  return early;
}

}  // namespace

void FleetApi::add_event_handlers() {
  add_handlers(&FleetApi::list_events, &FleetApi::stream_events, &FleetApi::stream_frames,
               &FleetApi::get_evidence, &FleetApi::delete_evidence);
}

// A worker knows only the privacy areas that a camera had while it was there.
v1::Analysis FleetApi::analysis_of(const std::string& camera) const {
  try {
    return parts_.cameras.resource(camera)->camera.analysis();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return {};
  }
}

v1::Evidence FleetApi::get_evidence(const v1::GetEvidenceRequest& request) {
  auto found = fleet::get_evidence(workers(), request);
  apply_privacy(analysis_of(found.camera), found.evidence);
  return std::move(found.evidence);
}

v1::DeleteEvidenceResponse FleetApi::delete_evidence(const v1::DeleteEvidenceRequest& request) {
  return fleet::delete_evidence(workers(), request);
}

v1::ListEventsResponse FleetApi::list_events(const v1::ListEventsRequest& request,
                                             const Cancelled& cancelled) {
  auto page = fleet::list_events(workers(), request, cancelled);
  for (v1::Event& event : *page.mutable_events()) {
    if (!event.evidence().empty()) apply_privacy(analysis_of(event.camera()), event);
  }
  return page;
}

void FleetApi::stream_events(const v1::StreamEventsRequest& request,
                             const ReplyStream<v1::StreamEventsResponse>& subscriber) {
  const Seconds heartbeat = heartbeat_of(request);
  const StreamSlot slot = subscriber_slot();
  EventMerge merge(workers(), request, std::chrono::system_clock::now());
  auto early = until_settled<v1::StreamEventsResponse>(merge);
  merge.settle();
  subscriber.subscribed();
  // So that the subscriber has a token at once.
  if (heartbeat > Seconds(0) && early.empty()) early.push_back(merge.heartbeat());
  for (const auto& reply : std::exchange(early, {})) {
    if (!subscriber.send(reply)) return;
  }

  for (auto sent = Clock::now(); !subscriber.gone();) {
    if (ending()) throw stopping();
    auto reply = merge.next(poll_interval);
    if (!reply && heartbeat > Seconds(0) && Clock::now() - sent >= heartbeat) reply = merge.heartbeat();
    if (!reply) continue;
    if (!subscriber.send(*reply)) return;
    sent = Clock::now();
  }
}

void FleetApi::stream_frames(const v1::StreamFramesRequest& request,
                             const ReplyStream<v1::StreamFramesResponse>& subscriber) {
  const auto ids = cameras_of(request);
  for (const auto& id : ids) parts_.cameras.resource(id);
  const StreamSlot slot = subscriber_slot();
  FrameRelay relay(workers(), parts_.view, {ids.begin(), ids.end()});
  auto early = until_settled<v1::StreamFramesResponse>(relay);
  subscriber.subscribed();
  for (const auto& frame : std::exchange(early, {})) {
    if (!subscriber.send(frame)) return;
  }

  while (!ending()) {
    const auto frame = relay.next(poll_interval);
    if (frame ? !subscriber.send(*frame) : subscriber.gone()) return;
  }
  throw stopping();
}

}  // namespace ocelli::fleet
