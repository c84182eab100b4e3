#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "vision/decoder.h"
#include "vision/stream_info.h"

namespace ocelli {

// The size in a JPEG's frame header; empty if it has none.
std::optional<Size> jpeg_size(std::span<const std::uint8_t> bytes);

// Whether an intra picture comes with the parameter sets that a decoder needs to start there, if it needs
// any.
bool has_parameter_sets(Codec codec, std::span<const std::uint8_t> bytes);

// What a keyframe and its format declare. The frame rate is 0 if they do not say, and the bit rate always.
StreamInfo stream_info(const AccessUnit& keyframe);

}  // namespace ocelli
