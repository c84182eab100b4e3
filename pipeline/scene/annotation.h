#pragma once

#include <string>
#include <vector>

#include "pipeline/scene/frame_report.h"
#include "vision/frame.h"

namespace ocelli {

// Draws a report on its frame, a host frame of the source's size: the mask as a tint, if the report holds
// one, zones, lines, a box around each blob, one around each track with its class, and a caption with the
// frame's number, its time and whether there is motion.
void annotate(MutableFrameView frame, const FrameReport& report);

// The same part of a picture of another size.
Box scaled(Box box, Size from, Size to);

// What an event says of its cause, in source pixels.
struct EventCause {
  std::int64_t track = 0;  // if it names one
  std::vector<Box> boxes;
};

// Draws on a picture of the report's view, which may have any size: zones, lines, a thick red box around the
// cause, a thin one around every other track, and the caption. The report may be a few frames younger than
// the event.
void mark_event(MutableFrameView frame, const FrameReport& report, const EventCause& cause,
                const std::string& caption);

// Such as "door  2026-03-01 08:15:02 CET". An empty zone is this process's.
std::string caption_of(const std::string& camera, UtcTime time, const std::string& time_zone);

}  // namespace ocelli
