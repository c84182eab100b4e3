#pragma once

#include <string>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/resources/workload.h"

namespace ocelli {

// What the settings of a valid camera say of its cost. Its streams have the default profile.
Workload workload_of(const v1::Camera& camera);

// For the cameras of a question or a plan. With a main stream they keep a picture and a clip, unless
// `evidence` speaks of either. Throws InvalidSetting.
void describe_evidence(const std::string& main_profile, const v1::Camera::Evidence& evidence,
                       Workload& workload);

}  // namespace ocelli
