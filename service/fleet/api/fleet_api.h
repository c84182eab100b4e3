#pragma once

#include <string_view>

#include "service/api/common_handlers.h"
#include "service/fleet/api/fleet_cameras.h"

namespace ocelli::fleet {

// What a controller is made of. All of it outlives the Api.
struct ControllerParts {
  const FleetView& view;
  const kube::Election& election;
  const Placer& placer;
  Workers& workers;
  FleetCameras& cameras;
};

struct FleetApiOptions {
  StreamProfile default_profile;
  int max_subscribers = 64;
};

// Answers the API for a whole fleet. It keeps nothing, so every controller answers alike. Any thread may call
// it.
class FleetApi final : public CommonHandlers {
 public:
  FleetApi(const ControllerParts& parts, const FleetApiOptions& options)
      : CommonHandlers(parts.cameras, options.max_subscribers), parts_(parts), options_(options) {}

  v1::Snapshot get_snapshot(const v1::GetSnapshotRequest& request) override;
  v1::BatchGetThumbnailsResponse batch_get_thumbnails(const v1::BatchGetThumbnailsRequest& request) override;
  v1::Activity get_activity(const v1::GetActivityRequest& request) override;
  v1::Camera accept_view(const v1::AcceptViewRequest& request) override;
  // Only among the cameras of each worker.
  v1::FindDuplicateCamerasResponse find_duplicate_cameras(
      const v1::FindDuplicateCamerasRequest& request) override;

  v1::Evidence get_evidence(const v1::GetEvidenceRequest& request) override;
  v1::DeleteEvidenceResponse delete_evidence(const v1::DeleteEvidenceRequest& request) override;
  v1::ListEventsResponse list_events(const v1::ListEventsRequest& request,
                                     const Cancelled& cancelled = {}) override;
  void stream_events(const v1::StreamEventsRequest& request,
                     Subscriber<v1::StreamEventsResponse>& subscriber) override;
  void stream_frames(const v1::StreamFramesRequest& request,
                     Subscriber<v1::StreamFramesResponse>& subscriber) override;

  v1::System get_system(const v1::GetSystemRequest& request) override;

  v1::Device get_device(const v1::GetDeviceRequest& request) override;
  v1::GetCapacityResponse get_capacity(const v1::GetCapacityRequest& request) override;
  // Both are refused: in a fleet, that is for Kubernetes to do.
  v1::DrainDeviceResponse drain_device(const v1::DrainDeviceRequest& request) override;
  v1::Device undrain_device(const v1::UndrainDeviceRequest& request) override;

 private:
  void ask_owner(const std::string& name, std::string_view method, const google::protobuf::Message& request,
                 google::protobuf::Message& reply) const;
  Workers& workers() const;
  v1::Analysis analysis_of(const std::string& camera) const;

  ControllerParts parts_;
  FleetApiOptions options_;
};

}  // namespace ocelli::fleet
