#pragma once

#include <span>
#include <string>

#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

// Replaces the result's pictures, if it has any, with copies in which the privacy areas are black.
void blank_privacy(FrameResult& result, const AnalysisSettings& settings);

// The JPEG file with the areas black. Throws `damaged` if it cannot be read.
std::string blank_jpeg(std::string_view jpeg, std::span<const Polygon> areas);

}  // namespace ocelli
