#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "service/api/requests.h"
#include "service/fleet/api/fleet_api.h"
#include "service/model/names.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds picture_limit{20};  // longer than a worker waits for a frame
constexpr Seconds thumbnail_limit{3};
constexpr std::chrono::seconds handover_patience(3);

}  // namespace

void FleetApi::add_camera_handlers() {
  add_handlers(&FleetApi::batch_get_thumbnails, &FleetApi::accept_view, &FleetApi::find_duplicate_cameras);
}

Workers& FleetApi::workers() const {
  require_filled(parts_.view);
  return parts_.workers;
}

void FleetApi::invoke(const Message& request, const ReplyStream<Message>& replies) {
  if (!goes_to_camera_worker(method_of(request))) return HandlerTable::invoke(request, replies);
  replies.send(*ask_camera_worker(request));
}

std::unique_ptr<Message> FleetApi::ask_camera_worker(const Message& request) const {
  const auto* name = request.GetDescriptor()->FindFieldByName("name");
  const auto id = camera_id(request.GetReflection()->GetString(request, name));
  auto reply = new_message(method_of(request).output_type());
  const auto deadline = std::chrono::steady_clock::now() + handover_patience;
  for (;; std::this_thread::sleep_for(poll_interval)) {
    const auto camera = parts_.cameras.resource(id);
    const CameraStanding& status = camera->status;
    const auto detail = status.reason.empty() ? "" : ": " + status.reason;
    if (status.worker.empty()) {
      throw Error(ErrorCode::failed_precondition, fmt::format("camera {} is pending{}", id, detail));
    }
    try {
      call_one(workers(), status.worker, request, *reply, picture_limit);
      return reply;
    } catch (const Error& error) {
      // The worker has just given it up, or has yet to take it.
      if (error.code() != ErrorCode::not_found) throw;
      if (std::chrono::steady_clock::now() < deadline) continue;
      throw Error(ErrorCode::failed_precondition,
                  fmt::format("worker {} does not run camera {}{}", status.worker, id, detail));
    }
  }
}

// The camera is answered as the fleet has it, and not as its worker does.
v1::Camera FleetApi::accept_view(const v1::AcceptViewRequest& request) {
  ask_camera_worker(request);
  return camera_named(request.name());
}

v1::BatchGetThumbnailsResponse FleetApi::batch_get_thumbnails(const v1::BatchGetThumbnailsRequest& request) {
  std::map<std::string, v1::BatchGetThumbnailsRequest> requests;
  for (const auto& id : cameras_of(request)) {
    const auto camera = parts_.view.camera(id);
    if (camera && !camera->status.worker.empty()) requests[camera->status.worker].add_cameras(id);
  }
  const auto answers = ask_each<v1::BatchGetThumbnailsResponse>(workers(), requests, thumbnail_limit);
  v1::BatchGetThumbnailsResponse all;
  for (const auto& entry : answers.replies) all.MergeFrom(entry.second);
  return all;
}

v1::FindDuplicateCamerasResponse FleetApi::find_duplicate_cameras(
    const v1::FindDuplicateCamerasRequest& request) {
  constexpr int max_pairs = 10'000;
  min_correlation_of(request);
  const auto answers = ask_all<v1::FindDuplicateCamerasResponse>(workers(), request, picture_limit);
  v1::FindDuplicateCamerasResponse all;
  auto& pairs = *all.mutable_pairs();
  for (const auto& [worker, found] : answers.replies) {
    pairs.MergeFrom(found.pairs());
    all.set_total_size(all.total_size() + found.total_size());
    all.set_compared_cameras(all.compared_cameras() + found.compared_cameras());
    all.mutable_skipped_cameras()->MergeFrom(found.skipped_cameras());
  }
  std::stable_sort(pairs.pointer_begin(), pairs.pointer_end(),
                   [](const auto* a, const auto* b) { return a->correlation() > b->correlation(); });
  if (pairs.size() > max_pairs) pairs.DeleteSubrange(max_pairs, pairs.size() - max_pairs);
  for (const auto& camera : parts_.view.cameras()) {
    if (!answers.replies.contains(camera->status.worker)) all.add_skipped_cameras(camera->id);
  }
  return all;
}

}  // namespace ocelli::fleet
