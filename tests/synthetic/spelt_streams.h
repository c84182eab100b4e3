#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vision/decoder.h"

// Streams that no encoder at hand writes, spelt out bit by bit.
namespace ocelli {

// A NAL unit that goes on from `start` with `bits`, and a stop bit.
std::vector<std::uint8_t> unit_of(std::vector<std::uint8_t> start, std::string bits);

struct SpeltStream {
  std::vector<AccessUnit> units;
  std::vector<Image> pictures;  // exactly what they decode to
};

// H.264 as encoders of analogue video send it: most frames are two field pictures, and some are one (PAFF).
// It has one keyframe, after which each frame redraws a column and keeps the rest.
SpeltStream field_stream(int frames);

}  // namespace ocelli
