#pragma once

#include "ocelli/v1/camera.pb.h"

// Which of a camera's fields go in, and which come out.
namespace ocelli {

// Replaces the input fields at these paths, of which `labels.KEY` is one label.
void copy_fields(const v1::Camera& from, const std::vector<std::string>& paths, v1::Camera& to);

// Only the name and the fields that a caller may set, with credentials moved out of the URIs. Throws
// invalid_argument for an unknown scheme, and for a setting outside its limits unless that is in a section.
v1::Camera accepted(const v1::Camera& given);

// Throws InvalidSetting for a declared profile that cannot be read.
void check_profiles(const v1::Camera& camera);

// Copies the fields that `mask` names, as UpdateCameraRequest describes. Throws invalid_argument for a path
// that no camera has, and failed_precondition rather than send a stored password to another host, or under
// other trust.
void apply_update(const v1::Camera& given, const google::protobuf::FieldMask& mask, v1::Camera& stored);

// Gives a schedule that has changed, and has no time zone, the zone that it had `before`, or if it is new
// this process's own. Returns whether it took the latter.
bool settle_time_zone(const v1::Camera& before, v1::Camera& camera);

// Says how many of its privacy areas a camera no longer has. Empty if it has them all.
std::string privacy_loss(const v1::Camera& before, const v1::Camera& after);

// Equal for equal cameras, which SerializeAsString() is not where there are labels.
std::string comparable(const v1::Camera& camera);

// Without secrets.
v1::Camera shown(v1::Camera camera);

}  // namespace ocelli
