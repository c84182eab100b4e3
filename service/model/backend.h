#pragma once

#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "ocelli/v1/device.pb.h"
#include "pipeline/resources/workload.h"
#include "pipeline/scene/frame_report.h"
#include "service/model/camera_backend.h"

namespace ocelli {

class EventLog;
class EvidenceStore;
class FrameFeed;
class ThumbnailCache;
struct PastPrivacy;

// What the handlers work on: whatever runs the cameras. Any thread may call it.
class Backend : public CameraBackend {
 public:
  virtual FrameReport snapshot(const std::string& id, PictureRequest pictures) = 0;
  virtual Activity activity(const std::string& id) = 0;
  // What the camera shows next becomes its proper view, which ends an open tamper event.
  virtual void accept_view(const std::string& id) = 0;
  virtual v1::FindDuplicateCamerasResponse duplicates(double min_correlation) = 0;

  // Without their capacity.
  virtual std::vector<v1::Device> devices() = 0;
  virtual v1::Capacity capacity(const std::string& device_id, const Workload& wanted) = 0;
  // The id of the device with this id or alias. Throws `not_found`.
  virtual std::string resolve_device(const std::string& device) = 0;
  virtual v1::DrainDeviceResponse drain(const std::string& device_id) = 0;
  virtual void undrain(const std::string& device_id) = 0;

  // The privacy areas that cover a camera's evidence: those that it has, and those with which it has left.
  virtual std::vector<PastPrivacy> privacy(const std::string& id) = 0;

  virtual EventLog& events() = 0;
  virtual FrameFeed& frames() = 0;
  virtual ThumbnailCache& thumbnails() = 0;
  virtual EvidenceStore& evidence() = 0;
};

}  // namespace ocelli
