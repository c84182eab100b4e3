#pragma once

#include "pipeline/scene/frame_report.h"
#include "vision/frame.h"

namespace ocelli {

// Draws a report on its frame, a host frame of the source's size: the mask as a tint, if the report holds
// one, zones, lines, a box around each blob, one around each track with its class, and a caption with the
// frame's number, its time and whether there is motion.
void annotate(MutableFrameView frame, const FrameReport& report);

}  // namespace ocelli
