#pragma once

#include <vector>

#include "pipeline/media/nal/syntax.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli {

// Ways in which cameras lay out H.264 and H.265, other than an IDR picture and P-frames after it.
enum class Oddity {
  open_gop,       // only the first keyframe is an IDR picture, and each later one has two leading B-frames
  intra_refresh,  // only the first picture is intra; H.264 has recovery points, and H.265 has none
  slices,         // three to a picture
};

inline constexpr int odd_keyframe_interval = 12;

// The scene's first `frames` frames, in decoding order. For slices, the scene is at least 192 pixels high.
std::vector<AccessUnit> encode_odd_stream(const SyntheticScene& scene, int frames, Codec codec,
                                          Oddity oddity);

// What a decoder gets of a camera that is joined at the unit `first`, and that never sends the NAL units of
// the kinds `withheld`. It starts with a keyframe, and is empty if there is none. The parameter sets are
// known beforehand, as from a session description.
std::vector<AccessUnit> joined_at(const std::vector<AccessUnit>& stream, std::size_t first,
                                  const std::vector<nal::Kind>& withheld = {});

}  // namespace ocelli
