#pragma once

#include "ocelli/v1/camera.pb.h"
#include "service/cli/commands.h"

namespace ocelli::cli {

// Sets what the flags say of evidence, and names those fields in `mask`.
void add_evidence(const CameraFlags& flags, v1::Camera& camera, google::protobuf::FieldMask& mask);

// Empty if the camera keeps none.
std::string evidence_text(const v1::Camera& camera);

}  // namespace ocelli::cli
