#pragma once

#include <random>
#include <string_view>
#include <vector>

#include "vision/decoder.h"
#include "vision/frame_ring.h"

namespace ocelli::testing {

// What a decoder gave, copied to the host.
struct Decoded {
  std::vector<Image> pictures;
  std::vector<MediaTime> times;
  std::size_t held_back = 0;  // until the flush

  void take(const DecodedPicture& picture, FrameRing& ring);
  // The same in two halves. The copies must have been awaited before the second.
  FrameSlot start_taking(const DecodedPicture& picture, FrameRing& ring);
  void download(const std::vector<FrameSlot>& slots);
  // Pictures that are missing, extra or not exactly the same.
  std::size_t differences_from(const Decoded& wanted) const;
};

// 24 frames of the synthetic scene with a keyframe every 10. Each B-frame adds a reference frame.
std::vector<AccessUnit> scene_clip(Size size, Codec codec, int b_frames = 0, std::uint32_t seed = 1);

// 24 frames of a moving test pattern from one of GStreamer's encoders, given with its properties.
std::vector<AccessUnit> pattern_clip(Size size, std::string_view encoder, int speed = 3);

// A copy whose second half is random bytes.
AccessUnit damaged(AccessUnit unit, std::mt19937& random);

}  // namespace ocelli::testing
