#pragma once

#include "service/fleet/kube/client.h"

namespace ocelli::fleet {

// The OpenAPI schema of a Camera's spec, from the descriptor of v1::Camera. Throws `internal` for a number,
// text or list that has been added to the proto without a limit here.
kube::Json spec_schema();

}  // namespace ocelli::fleet
