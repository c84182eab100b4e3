#pragma once

#include <string>

#include "service/fleet/camera_resource.h"

namespace ocelli::fleet {

// The Secrets that hold passwords given through the API. None is ever changed: a new password gets a new one,
// so that one write to the Camera switches its URI and its password together, and neither meets the other's
// predecessor. Any thread may call it.
class PasswordSecrets {
 public:
  explicit PasswordSecrets(kube::Client& client) : client_(client) {}

  // `owner` has no uid if it is yet to be created.
  SecretKey create(const CameraResource& owner, const std::string& password);
  // False also for a Secret that is not labelled as a camera's password.
  bool holds(const SecretKey& secret, const std::string& password);

  // These two only log a failure, as the camera has been written by then.
  void adopt(const SecretKey& secret, const CameraResource& owner);
  // Deletes the Secret, if create() made it for this camera.
  void release(const SecretKey& secret, const std::string& camera);

 private:
  kube::Client& client_;
};

}  // namespace ocelli::fleet
