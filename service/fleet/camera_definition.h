#pragma once

#include <string>

namespace ocelli::fleet {

// The CustomResourceDefinitions of Camera and CameraView, in YAML.
std::string camera_definition();

}  // namespace ocelli::fleet
