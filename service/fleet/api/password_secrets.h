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

  static SecretKey unused_key(const std::string& camera);
  // `owner` must exist, so that no failure leaves a password that Kubernetes would never delete.
  void create(const SecretKey& key, const CameraResource& owner, const std::string& password);
  // False also for a Secret that is not labelled as a camera's password.
  bool holds(const SecretKey& secret, const std::string& password);

  // Deletes the Secret, if create() made it for this camera. It only logs a failure.
  void release(const SecretKey& secret, const std::string& camera);

 private:
  kube::Client& client_;
};

}  // namespace ocelli::fleet
