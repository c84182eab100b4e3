#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vision/geometry.h"

namespace ocelli {

// Statistics of one cell of the analysed picture: its luma after shrinking and filtering.
struct BlockCell {
  static constexpr int luma_unit = 256;    // one gray level
  static constexpr int detail_unit = 128;  // one gray level a pixel
  static constexpr int whole_share = 255;
  static constexpr int no_colour = 128;

  std::uint16_t luma = 0;    // the mean
  std::uint16_t detail = 0;  // the root mean square of the gradient
  // Shares of its pixels, rounded up so that a single one shows.
  std::uint8_t edges = 0;
  std::uint8_t foreground = 0;  // in the final mask
  // The source's chroma at block_stats::chroma_sample().
  std::uint8_t u = no_colour;
  std::uint8_t v = no_colour;

  bool operator==(const BlockCell&) const = default;
};

// A frame in 18 KB, whatever its size: enough to tell what happens to the view as a whole.
struct BlockStats {
  static constexpr int columns = 64;
  static constexpr int rows = 36;
  static constexpr int cell_count = columns * rows;

  std::array<BlockCell, cell_count> cells;  // row by row

  bool operator==(const BlockStats&) const = default;
};

// How every device takes block statistics. The sums are integers, so their order does not matter.
namespace block_stats {

// The analysis pixels of a cell: at least one, so that cells overlap in a picture smaller than the grid.
constexpr Box cell_box(Size analysis, int column, int row) {
  const int x = column * analysis.width / BlockStats::columns;
  const int y = row * analysis.height / BlockStats::rows;
  return {x, y, std::max((column + 1) * analysis.width / BlockStats::columns - x, 1),
          std::max((row + 1) * analysis.height / BlockStats::rows - y, 1)};
}

struct ChromaSample {
  int byte = 0;  // of U in its row; V follows
  int row = 0;
};

// Under the middle of a cell, in the source frame, which was shrunk by `factor`.
constexpr ChromaSample chroma_sample(Box cell, int factor) {
  return {(cell.x + cell.width / 2) * factor / 2 * 2, (cell.y + cell.height / 2) * factor / 2};
}

// From a pixel to its neighbours, which may lie in other cells. Past the picture's border the pixel repeats.
// It is squared because blurring an edge keeps the plain sum of its steps.
constexpr std::uint32_t squared_gradient(int luma, int right, int below) {
  return static_cast<std::uint32_t>((right - luma) * (right - luma) + (below - luma) * (below - luma));
}

// Over a cell's pixels. The largest cell, of 128 by 228, still fits.
struct Sums {
  std::uint32_t luma = 0;
  std::uint32_t squared_gradient = 0;
  std::uint32_t edges = 0;
  std::uint32_t foreground = 0;
};

// Rounded down.
constexpr std::uint16_t square_root(std::uint32_t value) {
  std::uint32_t root = 0;
  for (std::uint32_t bit = 1U << 15; bit != 0; bit >>= 1) {
    root |= (root | bit) * (root | bit) <= value ? bit : 0;
  }
  return static_cast<std::uint16_t>(root);
}

// Without its chroma.
constexpr BlockCell to_cell(const Sums& sums, Box cell) {
  const auto pixels = static_cast<std::uint32_t>(cell.width * cell.height);
  constexpr std::uint64_t squared_unit = std::uint64_t{BlockCell::detail_unit} * BlockCell::detail_unit;
  return {
      .luma = static_cast<std::uint16_t>((sums.luma * BlockCell::luma_unit + pixels / 2) / pixels),
      .detail = square_root(static_cast<std::uint32_t>(sums.squared_gradient * squared_unit / pixels)),
      .edges = static_cast<std::uint8_t>(ceil_div(sums.edges * BlockCell::whole_share, pixels)),
      .foreground = static_cast<std::uint8_t>(ceil_div(sums.foreground * BlockCell::whole_share, pixels))};
}

}  // namespace block_stats
}  // namespace ocelli
