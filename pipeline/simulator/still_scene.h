#pragma once

#include <filesystem>

#include "vision/frame.h"

namespace ocelli {

// A clip's scene without what moves through it: each pixel's median, over pictures from all of the clip.
// Throws what ClipReader and decoding do, and `damaged` if there is no picture.
Image still_scene(const std::filesystem::path& clip);

}  // namespace ocelli
