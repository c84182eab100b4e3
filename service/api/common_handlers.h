#pragma once

#include <atomic>
#include <chrono>

#include "service/api/api.h"
#include "service/model/camera_backend.h"
#include "vision/error.h"

namespace ocelli {

// The calls that one machine and a fleet answer alike, and the limit on streams. Any thread may call it.
class CommonHandlers : public Api {
 public:
  v1::Camera create_camera(const v1::CreateCameraRequest& request) final;
  v1::Camera get_camera(const v1::GetCameraRequest& request) final;
  v1::ListCamerasResponse list_cameras(const v1::ListCamerasRequest& request) final;
  v1::Camera update_camera(const v1::UpdateCameraRequest& request) final;
  google::protobuf::Empty delete_camera(const v1::DeleteCameraRequest& request) final;
  v1::Camera move_camera(const v1::MoveCameraRequest& request) final;

  void read_evidence(const v1::ReadEvidenceRequest& request,
                     Subscriber<v1::ReadEvidenceResponse>& subscriber) final;

  v1::ListDevicesResponse list_devices(const v1::ListDevicesRequest& request) final;
  void watch_capacity(const v1::WatchCapacityRequest& request,
                      Subscriber<v1::WatchCapacityResponse>& subscriber) final;

  int subscribers() const { return subscribers_; }
  // Ends every stream once it has sent what there is.
  void end_streams() { ending_ = true; }

 protected:
  CommonHandlers(CameraBackend& cameras, int max_subscribers)
      : cameras_(cameras), max_subscribers_(max_subscribers) {}

  // A stream holds a thread for as long as it is open, so their number is limited.
  class Seat {
   public:
    explicit Seat(CommonHandlers& handlers);
    // Counted apart from the subscribers.
    Seat(std::atomic<int>& taken, int most, std::string_view limit);
    ~Seat() { --taken_; }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

   private:
    std::atomic<int>& taken_;
  };

  bool ending() const { return ending_; }
  static Error stopping() { return {ErrorCode::unavailable, "the service is stopping"}; }

 private:
  CameraBackend& cameras_;
  int max_subscribers_;
  std::atomic<int> subscribers_ = 0;
  std::atomic<int> evidence_reads_ = 0;
  std::atomic<bool> ending_ = false;
};

}  // namespace ocelli
