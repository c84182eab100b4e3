#pragma once

#include "service/fleet/kube/client.h"

namespace ocelli::fleet {

// The OpenAPI schema of a Camera's spec, from v1::Camera and its options. Throws `internal` for a number,
// text or list that has no limit there.
kube::Json spec_schema();

}  // namespace ocelli::fleet
