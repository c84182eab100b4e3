#pragma once

#include <string>

#include "service/fleet/kube/client.h"

namespace ocelli::fleet {

// The OpenAPI schema of a Camera's spec, from v1::Camera and its options. Throws `internal` for a number,
// text or list that has no limit there.
kube::Json spec_schema();

// The CustomResourceDefinitions of Camera and CameraView, in YAML.
std::string camera_definition();

}  // namespace ocelli::fleet
