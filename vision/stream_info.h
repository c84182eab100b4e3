#pragma once

#include <algorithm>
#include <cstdint>

#include "vision/codec.h"
#include "vision/geometry.h"

namespace ocelli {

// How finely colour is sampled. Gray counts as 4:2:0, as which it is decoded.
enum class Chroma { yuv420, yuv422, yuv444 };

// What a camera sends, as far as its decoding route and its cost depend on it. It is declared by an operator,
// as a profile, or read from the stream.
struct StreamInfo {
  Size size{1920, 1080};
  double fps = 25;
  Codec codec = Codec::h264;
  std::int64_t bits_per_second = 0;  // 0 when unknown
  int reference_frames = 0;          // 0 when unknown
  bool b_frames = false;
  Chroma chroma = Chroma::yuv420;
  int bit_depth = 8;
  bool interlaced = false;

  // That it takes of a hardware decoder. A stream that does not say has one reference frame, as most do.
  constexpr int surfaces() const { return std::max(reference_frames, 1) + 1; }
  bool operator==(const StreamInfo&) const = default;
};

}  // namespace ocelli
