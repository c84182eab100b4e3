#pragma once

#include "vision/frame.h"

namespace ocelli::cpu {

// As reference::shrink, one plane each. `to` has the shrunk size.
void shrink_luma(FrameView from, int factor, MutableFrameView to);
void shrink_chroma(FrameView from, int factor, MutableFrameView to);

// As reference::thumbnail.
Image thumbnail(FrameView from);

}  // namespace ocelli::cpu
