#pragma once

#include <future>
#include <limits>
#include <string>
#include <vector>

#include "pipeline/scene/frame_report.h"
#include "service/model/camera_backend.h"

namespace ocelli {

// What an output may know of the cameras, besides their events. No call waits for a change or for a frame.
// They throw `not_found`, and `unavailable` once the service stops. Any thread may call it.
class CameraReader {
 public:
  virtual ~CameraReader() = default;

  // With its status, and with its secrets.
  virtual v1::Camera camera(const std::string& id) const = 0;
  // In order of id.
  virtual CameraPage cameras(const std::string& after_id, int limit) const = 0;
  // The next that is analysed. Throws `failed_precondition` unless the camera streams.
  virtual std::future<FrameReport> next_frame(const std::string& id, PictureRequest pictures) = 0;

  std::vector<v1::Camera> all_cameras() const { return cameras({}, std::numeric_limits<int>::max()).cameras; }
};

}  // namespace ocelli
