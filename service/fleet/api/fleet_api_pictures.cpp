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

Workers& FleetApi::workers() const {
  require_filled(parts_.view);
  return parts_.workers;
}

void FleetApi::ask_owner(const std::string& name, std::string_view method,
                         const google::protobuf::Message& request, google::protobuf::Message& reply) const {
  const auto id = camera_id(name);
  const auto deadline = std::chrono::steady_clock::now() + handover_patience;
  for (;; std::this_thread::sleep_for(poll_interval)) {
    const auto camera = parts_.cameras.resource(id);
    const CameraStanding& status = camera->status;
    const auto detail = status.reason.empty() ? "" : ": " + status.reason;
    if (status.worker.empty()) {
      throw Error(ErrorCode::failed_precondition, fmt::format("camera {} is pending{}", id, detail));
    }
    try {
      return call_one(workers(), status.worker, method, request, reply, picture_limit);
    } catch (const Error& error) {
      // The worker has just given it up, or has yet to take it.
      if (error.code() != ErrorCode::not_found) throw;
      if (std::chrono::steady_clock::now() < deadline) continue;
      throw Error(ErrorCode::failed_precondition,
                  fmt::format("worker {} does not run camera {}{}", status.worker, id, detail));
    }
  }
}

v1::Snapshot FleetApi::get_snapshot(const v1::GetSnapshotRequest& request) {
  v1::Snapshot snapshot;
  ask_owner(request.name(), "GetSnapshot", request, snapshot);
  return snapshot;
}

v1::Activity FleetApi::get_activity(const v1::GetActivityRequest& request) {
  v1::Activity activity;
  ask_owner(request.name(), "GetActivity", request, activity);
  return activity;
}

v1::Camera FleetApi::accept_view(const v1::AcceptViewRequest& request) {
  v1::Camera as_its_worker_sees_it;
  ask_owner(request.name(), "AcceptView", request, as_its_worker_sees_it);
  v1::GetCameraRequest get;
  get.set_name(request.name());
  return get_camera(get);
}

v1::BatchGetThumbnailsResponse FleetApi::batch_get_thumbnails(const v1::BatchGetThumbnailsRequest& request) {
  std::map<std::string, v1::BatchGetThumbnailsRequest> requests;
  for (const auto& id : cameras_of(request)) {
    const auto camera = parts_.view.camera(id);
    if (camera && !camera->status.worker.empty()) requests[camera->status.worker].add_cameras(id);
  }
  const auto answers =
      ask_each<v1::BatchGetThumbnailsResponse>(workers(), "BatchGetThumbnails", requests, thumbnail_limit);
  v1::BatchGetThumbnailsResponse all;
  for (const auto& entry : answers.replies) all.MergeFrom(entry.second);
  return all;
}

v1::FindDuplicateCamerasResponse FleetApi::find_duplicate_cameras(
    const v1::FindDuplicateCamerasRequest& request) {
  constexpr int max_pairs = 10'000;
  min_correlation_of(request);
  const auto answers =
      ask_all<v1::FindDuplicateCamerasResponse>(workers(), "FindDuplicateCameras", request, picture_limit);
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
