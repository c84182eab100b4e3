#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

struct SampleTimes {
  MediaTime decoding{};
  MediaTime presentation{};
};

// Times that a container accepts, for access units in decoding order: decoding times rise from 0, no picture
// is shown before it is decoded, and a jump of the stream's clock is closed by the times of arrival.
std::vector<SampleTimes> sample_times(std::span<const AccessUnit> units);

// Writes access units of one format, from a keyframe on, without re-encoding them: as MP4, or as QuickTime
// where the codec's traits say so. Throws `unsupported` for Codec::other, and `unavailable` if the file
// cannot be written.
void remux(std::vector<AccessUnit> units, const std::filesystem::path& path);

}  // namespace ocelli
