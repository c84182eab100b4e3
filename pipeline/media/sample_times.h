#pragma once

#include <span>
#include <vector>

#include "vision/time.h"

namespace ocelli {

// A picture's time by its stream's clock and by ours.
struct StreamTimes {
  MediaTime stream{};
  MediaTime taken{};
  bool keyframe = false;
};

struct SampleTimes {
  MediaTime decoding{};
  MediaTime presentation{};
};

// Times that a container accepts, for pictures in decoding order: decoding times rise from 0, no picture is
// shown before it is decoded, and a jump of the stream's clock is closed by ours.
std::vector<SampleTimes> sample_times(std::span<const StreamTimes> pictures);

}  // namespace ocelli
