#pragma once

#include <cstdint>
#include <vector>

#include "vision/detector.h"

namespace ocelli {

inline constexpr int max_looks_per_frame = 4;

// Where a scene wants the detector to look in one frame.
struct LookRequest {
  // In source pixels, the most needed first. Empty asks for nothing.
  std::vector<Box> regions;
  bool for_new_track = false;  // something in them has never been looked at
};

struct LookAnswer {
  struct Region {
    Box box;
    std::vector<Detection> detections;
  };

  std::int64_t frame = 0;  // of the request
  MediaTime offset{};
  std::vector<Region> regions;  // in an overload only the first of those asked for, or none
};

}  // namespace ocelli
