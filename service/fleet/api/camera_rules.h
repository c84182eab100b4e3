#pragma once

#include <string>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/capture/network_policy.h"

// What a fleet asks of a camera, beyond what one machine does.
namespace ocelli::fleet {

// Throws invalid_argument unless Kubernetes can name an object so.
void check_resource_name(const std::string& id);

// Of an accepted() camera. Throws InvalidSetting for a setting that is wrong or that a fleet cannot have, and
// permission_denied for an address outside `networks`, which may be null.
void check_for_fleet(const v1::Camera& camera, const std::shared_ptr<const NetworkPolicy>& networks);

// Whether the two take the same room, on the same workers.
bool same_demand(const v1::Camera& a, const v1::Camera& b);

// Whether a password for the one would go to the same host as for the other, under the same trust.
bool same_recipient(const v1::Camera& a, const v1::Camera& b);

}  // namespace ocelli::fleet
