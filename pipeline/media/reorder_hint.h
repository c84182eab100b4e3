#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ocelli {

// An H.264 access unit in Annex B form, with the bitstream restriction cut from each sequence parameter set.
// That is where a stream says how far it reorders pictures. x264 always writes it, and few cameras do.
std::vector<std::uint8_t> without_reorder_hint(std::span<const std::uint8_t> access_unit);

}  // namespace ocelli
