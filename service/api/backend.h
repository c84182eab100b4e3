#pragma once

#include <functional>
#include <future>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "ocelli/v1/device.pb.h"
#include "pipeline/capacity/workload.h"
#include "pipeline/schedule/frame_report.h"
#include "vision/decoder.h"

namespace ocelli {

class EventLog;
class EvidenceStore;
class FrameFeed;
class ThumbnailCache;

struct Change {
  bool validate_only = false;
  bool force = false;  // past admission
};

struct CameraPage {
  std::vector<v1::Camera> cameras;
  int total = 0;
};

// What the handlers work on: whatever runs the cameras. Cameras come back with their status, and with their
// secrets. A call that throws has changed nothing. Any thread may call it.
class Backend {
 public:
  using CameraEdit = std::function<void(v1::Camera&)>;

  virtual ~Backend() = default;

  virtual v1::Camera camera(const std::string& id) = 0;
  // In order of id.
  virtual CameraPage cameras(const std::string& after_id, int limit) = 0;
  virtual v1::Camera create(const v1::Camera& camera, Change change) = 0;
  // No other change comes between `edit` reading the camera and the result being stored. An etag, unless
  // empty, must be the current one.
  virtual v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                            Change change) = 0;
  // `device` is an id, name or alias, or empty for the best other one.
  virtual v1::Camera move(const std::string& id, const std::string& device, Change change) = 0;
  virtual void remove(const std::string& id, const std::string& etag, Change change) = 0;

  virtual FrameReport snapshot(const std::string& id, PictureRequest pictures) = 0;
  // As snapshot(), without waiting.
  virtual std::future<FrameReport> next_frame(const std::string& id, PictureRequest pictures) = 0;
  // The access units kept for clips, from a keyframe on.
  virtual std::vector<AccessUnit> history(const std::string& id) = 0;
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

  virtual EventLog& events() = 0;
  virtual FrameFeed& frames() = 0;
  virtual ThumbnailCache& thumbnails() = 0;
  virtual EvidenceStore& evidence() = 0;
};

}  // namespace ocelli
