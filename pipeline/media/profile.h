#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vision/decoder.h"
#include "vision/stream_info.h"

namespace ocelli {

// A profile is a stream written as 1920x1080@25:h264, or with its bit rate and reference frames as
// 1920x1080@25:h264:4M:ref1. The rate and the codec may be left out, and are then 25 and h264. Throws
// invalid_argument, naming the fault.
StreamInfo parse_profile(std::string_view text);
std::string to_string(const StreamInfo& profile);

// The stated bit rate, or else what cameras typically send: 4 Mb/s for 1920x1080@25:h264, half for H.265.
std::int64_t bit_rate(const StreamInfo& profile);

}  // namespace ocelli
