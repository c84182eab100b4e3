#pragma once

#include <functional>
#include <string>

#include "vision/colorimetry.h"
#include "vision/frame.h"

namespace cv {
class Mat;
}

namespace ocelli {

// Both return a file's bytes. A gray host frame is stored with its values as they are; an NV12 one is stored
// in colour.
std::string encode_png(FrameView frame, Colorimetry colorimetry = {});
std::string encode_jpeg(FrameView frame, Colorimetry colorimetry = {}, int quality = 85);

// Decodes a JPEG file, lets `edit` change its RGB pixels, and encodes them. Throws `damaged`.
std::string edit_jpeg(std::string_view jpeg, const std::function<void(cv::Mat&)>& edit);

}  // namespace ocelli
