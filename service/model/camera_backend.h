#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"

namespace ocelli {

struct ArmingOrder;

struct Change {
  bool validate_only = false;
  bool force = false;  // past admission
};

struct CameraPage {
  std::vector<v1::Camera> cameras;
  int total = 0;
};

// Whatever keeps the cameras. They come back with their status, and with their secrets. A call that throws
// has changed nothing. Any thread may call it.
class CameraBackend {
 public:
  using CameraEdit = std::function<void(v1::Camera&)>;

  virtual ~CameraBackend() = default;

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
  // Returns the ids of the cameras that the order takes, sorted. A fleet that fails half way says so.
  virtual std::vector<std::string> arm(const ArmingOrder& order) = 0;
};

}  // namespace ocelli
