#pragma once

#include <optional>

#include "service/model/configured_camera.h"
#include "service/node/device_context.h"
#include "service/store/camera_store.h"

// How a camera's stored record goes from one revision to the next.
namespace ocelli {

// Marks `camera` as a new revision of `previous`, which is empty for a new camera, and whose arming it keeps.
void stamp(v1::Camera& camera, const v1::Camera& previous);

// Whether what was learned of one's stream holds for the other.
bool same_stream(const v1::Camera& a, const v1::Camera& b);
bool same_main_stream(const v1::Camera& a, const v1::Camera& b);

// Gives `camera` what was learned of those of its streams that `previous` had too, and nothing of the others.
void inherit_learned(const v1::Camera& previous, v1::Camera& camera);

// The record with what has changed in its entry of the configuration since that was last applied, and nothing
// else. Labels and shapes count one by one, so those added through the API outlive an edit of the file's own.
// `entry` has been accepted(), and `record` is null for a new camera. Empty if the record stays as it is.
std::optional<StoredCamera> record_for_entry(const ConfiguredCamera& entry, const StoredCamera* record,
                                             CameraStore& store);

// With what an operator should know of how it runs on these devices.
v1::Camera with_warnings(v1::Camera camera, const DeviceContexts& devices);

}  // namespace ocelli
