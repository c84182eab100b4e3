#pragma once

#include "service/model/configured_camera.h"
#include "service/store/camera_store.h"

namespace ocelli {

// The camera with what has changed in its entry since that was last applied, and nothing else. Labels and
// shapes count one by one, so those added through the API outlive an edit of the file's own. `entry` has been
// accepted(), and so is the result, but for `forced`.
v1::Camera merge_entry(const StoredCamera& stored, const ConfiguredCamera& entry);

}  // namespace ocelli
