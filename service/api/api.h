#pragma once

#include <google/protobuf/empty.pb.h>

#include <functional>

#include "ocelli/v1/camera.pb.h"
#include "ocelli/v1/device.pb.h"
#include "ocelli/v1/event.pb.h"
#include "ocelli/v1/system.pb.h"

namespace ocelli {

// The receiving end of a stream of replies.
template <typename Reply>
class Subscriber {
 public:
  virtual ~Subscriber() = default;

  // The request was good, and nothing that happens from now on will go by unnoticed.
  virtual void subscribed() = 0;
  // May block. False ends the stream.
  virtual bool send(const Reply& reply) = 0;
  virtual bool gone() = 0;
};

// Whether the caller has gone, so that a long call can stop. It may be empty.
using Cancelled = std::function<bool()>;

// The calls of services.proto, without a transport. Failures are Errors. Any thread may call it.
class Api {
 public:
  virtual ~Api() = default;

  virtual v1::Camera create_camera(const v1::CreateCameraRequest& request) = 0;
  virtual v1::Camera get_camera(const v1::GetCameraRequest& request) = 0;
  virtual v1::ListCamerasResponse list_cameras(const v1::ListCamerasRequest& request) = 0;
  virtual v1::Camera update_camera(const v1::UpdateCameraRequest& request) = 0;
  virtual google::protobuf::Empty delete_camera(const v1::DeleteCameraRequest& request) = 0;
  virtual v1::Camera move_camera(const v1::MoveCameraRequest& request) = 0;
  virtual v1::Snapshot get_snapshot(const v1::GetSnapshotRequest& request) = 0;
  virtual v1::BatchGetThumbnailsResponse batch_get_thumbnails(
      const v1::BatchGetThumbnailsRequest& request) = 0;
  virtual v1::Activity get_activity(const v1::GetActivityRequest& request) = 0;
  virtual v1::Camera accept_view(const v1::AcceptViewRequest& request) = 0;
  virtual v1::FindDuplicateCamerasResponse find_duplicate_cameras(
      const v1::FindDuplicateCamerasRequest& request) = 0;

  virtual v1::Evidence get_evidence(const v1::GetEvidenceRequest& request) = 0;
  virtual void read_evidence(const v1::ReadEvidenceRequest& request,
                             Subscriber<v1::ReadEvidenceResponse>& subscriber) = 0;
  virtual v1::DeleteEvidenceResponse delete_evidence(const v1::DeleteEvidenceRequest& request) = 0;
  virtual v1::ListEventsResponse list_events(const v1::ListEventsRequest& request,
                                             const Cancelled& cancelled = {}) = 0;
  // These return when the subscriber is gone, and throw `unavailable` when the service stops.
  virtual void stream_events(const v1::StreamEventsRequest& request,
                             Subscriber<v1::StreamEventsResponse>& subscriber) = 0;
  virtual void stream_frames(const v1::StreamFramesRequest& request,
                             Subscriber<v1::StreamFramesResponse>& subscriber) = 0;

  virtual v1::System get_system(const v1::GetSystemRequest& request) = 0;

  virtual v1::Device get_device(const v1::GetDeviceRequest& request) = 0;
  virtual v1::ListDevicesResponse list_devices(const v1::ListDevicesRequest& request) = 0;
  virtual v1::GetCapacityResponse get_capacity(const v1::GetCapacityRequest& request) = 0;
  virtual v1::DrainDeviceResponse drain_device(const v1::DrainDeviceRequest& request) = 0;
  virtual v1::Device undrain_device(const v1::UndrainDeviceRequest& request) = 0;
  virtual void watch_capacity(const v1::WatchCapacityRequest& request,
                              Subscriber<v1::WatchCapacityResponse>& subscriber) = 0;
};

}  // namespace ocelli
