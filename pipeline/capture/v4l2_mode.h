#pragma once

#include "pipeline/media/gst/owner.h"

namespace ocelli {

// Of the modes that a device offers, the one of JPEG or raw video that suits analysis best: fluent, and near
// 1280x720 at 30 frames a second. Null if there is none. Left alone, GStreamer aims at 4K and 120 frames.
gst::Owner<GstCaps> choose_v4l2_mode(const GstCaps* offered);

}  // namespace ocelli
