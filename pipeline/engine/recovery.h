#pragma once

#include <optional>

#include "vision/decoder.h"

namespace ocelli {

// Follows a decoder from the keyframe at which it starts or restarts until its pictures are whole. One thread
// at a time.
class Recovery {
 public:
  // False for a leading picture that refers to what the decoder has not seen.
  bool decodable(const AccessUnit& unit) const { return unit.keyframe || !(unit.leading && fresh_); }
  // Whether the access unit's picture is whole. Ask for each in decoding order, whether or not it is decoded.
  bool follow(const AccessUnit& unit, bool restarts);
  bool under_way() const { return partial_left_ > 0; }

 private:
  bool fresh_ = false;  // there was no whole picture before the latest keyframe
  int partial_left_ = 0;
  bool after_partial_ = false;
  std::optional<MediaTime> first_whole_;  // until the B-frames that are shown before it have passed
};

}  // namespace ocelli
