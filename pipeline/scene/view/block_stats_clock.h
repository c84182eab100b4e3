#pragma once

#include <cstdint>
#include <optional>

#include "vision/time.h"

namespace ocelli {

// Why a frame's block statistics are taken, if they are.
enum class SampleKind {
  none,
  periodic,
  keyframe,       // or the first frame analysed after one
  only_keyframes  // one of a stream that has no others, such as MJPEG
};

// Picks the frames of one camera to sample for block statistics: five a second of media time, whatever the
// frame rate, and up to one keyframe a second. One thread at a time.
class BlockStatsClock {
 public:
  // For every access unit, before it is decoded.
  void received(MediaTime stream_time, bool keyframe);
  // For every frame that is to be analysed.
  SampleKind next(MediaTime stream_time, MediaTime offset);

 private:
  std::optional<MediaTime> awaited_;  // the stream's time of a keyframe
  bool after_keyframe_ = false;
  bool only_keyframes_ = false;
  std::optional<MediaTime> keyframe_sampled_;
  std::int64_t slot_ = -1;
};

}  // namespace ocelli
