#pragma once

#include <span>
#include <vector>

#include "pipeline/scene/look_request.h"
#include "pipeline/scene/target.h"

namespace ocelli {

// The detections of all of an answer's looks, surest first, with each object once, and without those that lie
// mostly in ignored or privacy areas.
std::vector<Find> finds_of(const LookAnswer& answer, Size picture, const AnalysisSettings& settings);

// Gives each target at most one find, by where it was in the frame that was looked at. As in ByteTrack (Zhang
// and others), sure finds choose first, and weak ones can only go to targets that are left. Within each,
// recognised targets come before blobs.
void match_finds(std::span<const Target> targets, std::span<Find> finds, double min_confidence);

}  // namespace ocelli
