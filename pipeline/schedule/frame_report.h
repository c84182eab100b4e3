#pragma once

#include <cstdint>

#include "vision/model.h"
#include "vision/result.h"
#include "vision/time.h"

namespace ocelli {

// One analysed frame.
struct FrameReport {
  std::int64_t frame = 0;  // counted from 1 among the camera's decoded pictures, skipped ones included
  MediaTime offset{};      // from the first picture, repaired where the stream's time jumps
  UtcTime time;            // when it arrived
  Seconds latency{};       // from then to its result
  ModelShape shape;        // to_source() turns a blob's box into source pixels
  FrameResult result;
  bool motion = false;  // a motion event is open
};

}  // namespace ocelli
