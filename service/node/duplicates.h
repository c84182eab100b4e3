#pragma once

#include <future>
#include <map>
#include <string>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/engine/engine.h"

namespace ocelli {

// By camera id. A camera that is not streaming has no valid future.
using PendingThumbnails = std::map<std::string, std::future<FrameReport>>;

// Asking all before waiting for any takes the pictures within one frame of each other.
void request_thumbnails(Engine& engine, PendingThumbnails& pending);

// Correlates every thumbnail with every other. A camera that gives none within `patience` is skipped.
v1::FindDuplicateCamerasResponse find_duplicates(PendingThumbnails pending, Device& device,
                                                 double min_correlation, std::chrono::seconds patience);

}  // namespace ocelli
