#pragma once

#include <string>

namespace ocelli::fleet {

// The CustomResourceDefinition of Camera, in YAML.
std::string camera_definition();

}  // namespace ocelli::fleet
