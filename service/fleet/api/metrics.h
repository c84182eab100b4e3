#pragma once

#include <string>

#include "service/fleet/api/fleet_api.h"

namespace ocelli::fleet {

// The text of a controller's /metrics. It calls neither Kubernetes nor a worker.
std::string render_metrics(const ControllerParts& parts, int subscribers);

}  // namespace ocelli::fleet
