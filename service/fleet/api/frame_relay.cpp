#include "service/fleet/api/frame_relay.h"

#include <algorithm>

#include "service/fleet/fleet_view.h"

namespace ocelli::fleet {
namespace {

constexpr std::chrono::milliseconds review_interval(250);

}  // namespace

FrameRelay::FrameRelay(Workers& workers, const FleetView& view, std::set<std::string> cameras)
    : workers_(workers), view_(view), cameras_(std::move(cameras)), calls_(workers.calls()) {
  review();
}

void FrameRelay::review() {
  review_due_ = std::chrono::steady_clock::now() + review_interval;
  std::map<std::string, std::set<std::string>> owned;
  for (const auto& id : cameras_) {
    if (const auto camera = view_.camera(id)) owned[camera->status.worker].insert(id);
  }
  const auto roster = workers_.roster();
  std::erase_if(feeds_, [&](const auto& entry) {
    const auto& [worker, feed] = entry;
    const auto peer = roster.find(worker);
    const bool current =
        peer != roster.end() && peer->second.run == feed.run && owned[worker] == feed.cameras;
    if (!current) calls_->cancel(worker);
    return !current;
  });
  for (const auto& [worker, peer] : roster) {
    if (!peer.answers || (!cameras_.empty() && owned[worker].empty())) continue;
    Feed& feed = feeds_.try_emplace(worker, Feed{peer.run, owned[worker]}).first->second;
    if (feed.stage != Feed::Stage::idle) continue;
    v1::StreamFramesRequest request;
    if (!feed.unfiltered) request.mutable_cameras()->Add(feed.cameras.begin(), feed.cameras.end());
    calls_->start(worker, request, {});
    feed.stage = Feed::Stage::opening;
  }
}

bool FrameRelay::settled() const {
  return std::ranges::none_of(feeds_,
                              [](const auto& entry) { return entry.second.stage == Feed::Stage::opening; });
}

std::optional<v1::StreamFramesResponse> FrameRelay::next(Seconds limit) {
  if (std::chrono::steady_clock::now() >= review_due_) review();
  const auto arrival = calls_->next(limit);
  if (!arrival) return std::nullopt;
  Feed& feed = feeds_.at(arrival->server);
  if (arrival->kind == Calls::Arrival::Kind::end) {
    feed.stage = Feed::Stage::idle;
    feed.unfiltered =
        feed.cameras.size() > 1 && arrival->failure && arrival->failure->code() == ErrorCode::not_found;
    return std::nullopt;
  }
  feed.stage = Feed::Stage::following;
  v1::StreamFramesResponse frame;
  if (arrival->kind != Calls::Arrival::Kind::reply || !frame.ParseFromString(arrival->reply))
    return std::nullopt;
  feed.missed += frame.missed_frames();
  if (!cameras_.empty() && !feed.cameras.contains(frame.camera())) return std::nullopt;
  frame.set_missed_frames(std::exchange(feed.missed, 0));
  return frame;
}

}  // namespace ocelli::fleet
