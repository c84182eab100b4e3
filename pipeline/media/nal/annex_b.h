#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// H.264 and H.265 are rows of NAL units. In the form of their Annex B, a start code precedes each.
namespace ocelli::nal {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::array<std::uint8_t, 4> start_code{0, 0, 0, 1};

// Takes the next NAL unit off the front of `bytes`, without its start code and trailing zeros. The first
// needs no start code. Empty at the end.
Bytes take_unit(Bytes& bytes);

// Appends a start code and the unit.
void append_unit(std::vector<std::uint8_t>& stream, Bytes unit);

}  // namespace ocelli::nal
