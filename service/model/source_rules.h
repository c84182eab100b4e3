#pragma once

#include <filesystem>
#include <memory>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/source.h"

namespace ocelli {

// What the operator lets cameras reach. Cameras are as accepted() leaves them.
struct SourceRules {
  std::filesystem::path media_root;               // empty allows no file as a camera
  std::filesystem::path secrets;                  // empty allows an API caller no password file
  std::shared_ptr<const NetworkPolicy> networks;  // null allows any

  // `uri`, with a file confined to the media root. Throws permission_denied for a file, a device or a literal
  // address that is not allowed.
  std::string allowed(const std::string& uri) const;

  // Adds the camera's password file and trust to its source, and confines its files to their folders. Throws
  // as allowed() does.
  void complete(const v1::Camera& camera, Source& source) const;

  // Throws unless an API caller may pair this password file with these hosts. `before` is empty for a new
  // camera.
  void check_password_file(const v1::Camera& camera, const v1::Camera& before) const;
};

// Throws InvalidSetting if it has one: one machine has no nodes to choose from.
void refuse_node_selector(const v1::Camera& camera);

}  // namespace ocelli
