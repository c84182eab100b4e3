#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vision/decoder.h"
#include "vision/stream_info.h"

namespace ocelli {

// A profile is a stream written as 1920x1080@25:h264. The rate and the codec may be left out, and are then 25
// and h264. After the codec come, in any order, a bit rate such as 4M, reference frames such as ref3, a depth
// such as 10bit, and the words bframes, 422, 444 and interlaced. Throws invalid_argument, naming the fault.
StreamInfo parse_profile(std::string_view text);
std::string to_string(const StreamInfo& profile);

// The stated bit rate, or else what cameras typically send: 4 Mb/s for 1920x1080@25:h264, half for H.265.
std::int64_t bit_rate(const StreamInfo& profile);
// A measured one, as a profile can state it.
std::int64_t rounded_bit_rate(double bits_per_second);

}  // namespace ocelli
