#pragma once

#include <atomic>

#include "service/api/api.h"
#include "service/api/backend.h"

namespace ocelli {

struct HandlerOptions {
  StreamProfile default_profile;
  int max_subscribers = 64;
  std::function<void(v1::System&)> describe_system;  // adds storage and sinks, on any thread
};

// Answers the API from a backend: names, masks, paging and limits are settled here, for every transport.
class Handlers final : public Api {
 public:
  Handlers(Backend& backend, const HandlerOptions& options) : backend_(backend), options_(options) {}

  v1::Camera create_camera(const v1::CreateCameraRequest& request) override;
  v1::Camera get_camera(const v1::GetCameraRequest& request) override;
  v1::ListCamerasResponse list_cameras(const v1::ListCamerasRequest& request) override;
  v1::Camera update_camera(const v1::UpdateCameraRequest& request) override;
  google::protobuf::Empty delete_camera(const v1::DeleteCameraRequest& request) override;
  v1::Camera move_camera(const v1::MoveCameraRequest& request) override;
  v1::Snapshot get_snapshot(const v1::GetSnapshotRequest& request) override;
  v1::BatchGetThumbnailsResponse batch_get_thumbnails(const v1::BatchGetThumbnailsRequest& request) override;
  v1::Activity get_activity(const v1::GetActivityRequest& request) override;
  v1::Camera accept_view(const v1::AcceptViewRequest& request) override;
  v1::FindDuplicateCamerasResponse find_duplicate_cameras(
      const v1::FindDuplicateCamerasRequest& request) override;

  v1::Evidence get_evidence(const v1::GetEvidenceRequest& request) override;
  v1::ListEventsResponse list_events(const v1::ListEventsRequest& request) override;
  void stream_events(const v1::StreamEventsRequest& request,
                     Subscriber<v1::StreamEventsResponse>& subscriber) override;
  void stream_frames(const v1::StreamFramesRequest& request,
                     Subscriber<v1::StreamFramesResponse>& subscriber) override;

  v1::System get_system(const v1::GetSystemRequest& request) override;

  v1::Device get_device(const v1::GetDeviceRequest& request) override;
  v1::ListDevicesResponse list_devices(const v1::ListDevicesRequest& request) override;
  v1::GetCapacityResponse get_capacity(const v1::GetCapacityRequest& request) override;
  v1::DrainDeviceResponse drain_device(const v1::DrainDeviceRequest& request) override;
  v1::Device undrain_device(const v1::UndrainDeviceRequest& request) override;
  void watch_capacity(const v1::WatchCapacityRequest& request,
                      Subscriber<v1::WatchCapacityResponse>& subscriber) override;

  int subscribers() const { return subscribers_; }
  // Ends every stream once it has sent what there is.
  void end_streams() { stopping_ = true; }

 private:
  class Seat;

  static int page_size(int requested);
  void list_evidence(v1::Event& event);

  Backend& backend_;
  HandlerOptions options_;
  std::atomic<int> subscribers_ = 0;
  std::atomic<bool> stopping_ = false;
};

}  // namespace ocelli
