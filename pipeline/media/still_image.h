#pragma once

#include <string>

#include "vision/frame.h"

namespace ocelli {

// Both return a file's bytes. A gray host frame is stored with its values as they are; an NV12 one is taken
// as BT.601 video and stored in colour.
std::string encode_png(FrameView frame);
std::string encode_jpeg(FrameView frame, int quality = 85);

}  // namespace ocelli
