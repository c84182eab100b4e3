#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "vision/decoder.h"

namespace ocelli {

// The size in a JPEG's frame header; empty if it has none.
std::optional<Size> jpeg_size(std::span<const std::uint8_t> bytes);

// Whether an H.264 or H.265 access unit in Annex B form has a sequence parameter set before its first slice.
bool has_parameter_sets(Codec codec, std::span<const std::uint8_t> bytes);

}  // namespace ocelli
