#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vision/decoder.h"

namespace ocelli {

// A kind of camera stream, written as 1920x1080@25:h264, or with its bit rate and reference frames as
// 1920x1080@25:h264:4M:ref1.
struct StreamProfile {
  Size size{1920, 1080};
  double fps = 25;
  Codec codec = Codec::h264;
  std::int64_t bits_per_second = 0;  // 0 when not stated
  int reference_frames = 0;          // 0 when not stated

  bool operator==(const StreamProfile&) const = default;
};

// The rate and the codec may be left out, and are then 25 and h264. Throws invalid_argument, naming the
// fault.
StreamProfile parse_profile(std::string_view text);
std::string to_string(const StreamProfile& profile);

// The stated bit rate, or else what cameras typically send: 4 Mb/s for 1920x1080@25:h264, half for H.265.
std::int64_t bit_rate(const StreamProfile& profile);

}  // namespace ocelli
