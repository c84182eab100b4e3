#pragma once

#include <string>
#include <vector>

#include "service/fleet/camera_resource.h"
#include "service/model/arming.h"

// A fleet keeps a command to arm or disarm in the status of each Camera. There it changes no generation,
// outlasts every `kubectl apply`, and needs no right that workers and controllers do not have anyway.
namespace ocelli::fleet {

// Writes the order's command to these Cameras, several at once, and returns them in the order in which that
// was done. One that has been deleted meanwhile is left out. A failure says how many were written.
std::vector<CameraResource> write_arming(kube::Client& client, const std::vector<std::string>& ids,
                                         const ArmingOrder& order);

// For a worker, whose order names the cameras that it runs.
void arm_own_cameras(kube::Client& client, const ArmingOrder& order);

}  // namespace ocelli::fleet
