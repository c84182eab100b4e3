#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/harness/session.h"
#include "vision/decoder.h"

namespace ocelli::bench {

// From a keyframe on, to be played in a loop.
using Clip = std::vector<AccessUnit>;

struct ClipSource {
  std::string name;
  std::function<Clip()> load;
};

// What every decoder is measured on: the clips of --decode, or else one for each of H.264 and H.265.
std::vector<ClipSource> clips_to_decode(Session& session);

// Such as "h264 1920x1080, 4.0 Mb/s at 25 fps".
std::string describe(const Clip& clip);

}  // namespace ocelli::bench
