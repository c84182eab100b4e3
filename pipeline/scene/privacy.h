#pragma once

#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

// Replaces the result's pictures, if it has any, with copies in which the privacy areas are black.
void blank_privacy(FrameResult& result, const AnalysisSettings& settings);

}  // namespace ocelli
