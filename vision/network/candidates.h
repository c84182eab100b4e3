#pragma once

#include <array>
#include <span>
#include <vector>

#include "vision/network/letterbox.h"

namespace ocelli {

struct Network;

// A cell whose objectness times its best label's score reaches min_detection_confidence.
struct alignas(16) Candidate {
  int head = 0;
  int cell = 0;  // in reading order
  int label = 0;
  float confidence = 0;
  std::array<float, 4> box{};  // as the head gives it
};

// The people, vehicles and animals among a look's candidates, which may come in any order. Of those of one
// class that overlap, the surest stays.
std::vector<Detection> suppress(std::span<const Candidate> candidates, const Network& network,
                                const Letterbox& letterbox);

}  // namespace ocelli
