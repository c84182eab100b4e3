#pragma once

#include <cstdint>
#include <vector>

#include "vision/geometry.h"

namespace ocelli {

// What precedes the scan in a baseline JPEG of three components that has the standard's Huffman tables.
struct JpegHeader {
  using Table = std::vector<std::uint8_t>;  // 64 values of one byte or two, in zigzag order

  Size size;
  bool full_height_chroma = false;  // 4:2:2, and otherwise 4:2:0
  int restart_interval = 0;
  std::vector<Table> quantizers;  // the last serves the remaining components
  int quality = 0;                // from 1 to 99; it scales the standard's quantizers where there are none

  std::vector<std::uint8_t> bytes() const;
  bool operator==(const JpegHeader&) const = default;
};

}  // namespace ocelli
