#pragma once

#include <cstdint>
#include <span>

#include "vision/decoder.h"

namespace ocelli {

// How many reference frames the sequence parameter set of an H.264 keyframe in Annex B form declares. 0 for
// other codecs, and where there is no such set or it is damaged.
int reference_frames(Codec codec, std::span<const std::uint8_t> keyframe);

}  // namespace ocelli
