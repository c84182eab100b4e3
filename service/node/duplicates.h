#pragma once

#include "service/outputs/camera_reader.h"
#include "vision/device.h"

namespace ocelli {

// Correlates every camera's thumbnail with every other's. One that gives none within `patience` is skipped.
v1::FindDuplicateCamerasResponse find_duplicates(CameraReader& cameras, Device& device,
                                                 double min_correlation, std::chrono::seconds patience);

}  // namespace ocelli
