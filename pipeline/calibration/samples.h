#pragma once

#include <string_view>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

inline constexpr Size small_sample{640, 360};
inline constexpr Size large_sample{1920, 1080};

// A second of synthetic video, or one MJPEG picture, that decodes at the cost of a typical camera's. It may
// be played in a loop. `codec` is one of calibrated_codecs, and `size` one of the two above.
std::vector<AccessUnit> calibration_sample(Codec codec, Size size);

// The bytes of samples/NAME.mkv, which embed.cmake builds into the program. Empty if there is no such file.
std::string_view sample_file(std::string_view name);

}  // namespace ocelli
