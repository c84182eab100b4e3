#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <span>

#include "vision/block_stats.h"
#include "vision/settings.h"

namespace ocelli::view {

// A number for each block of the picture, row by row.
using Grid = std::array<float, BlockStats::cell_count>;
using CellSet = std::bitset<BlockStats::cell_count>;

constexpr int cell_at(int column, int row) {
  return row * BlockStats::columns + column;
}

// A cell read as one word. Compilers use vectors for a loop over these, and not for one over its members.
class PackedCell {
 public:
  explicit PackedCell(const BlockCell& cell) {
    static_assert(std::endian::native == std::endian::little && sizeof(BlockCell) == 8 &&
                  offsetof(BlockCell, detail) == 2 && offsetof(BlockCell, edges) == 4 &&
                  offsetof(BlockCell, foreground) == 5 && offsetof(BlockCell, u) == 6);
    std::memcpy(&bits_, &cell, sizeof(bits_));
  }

  int luma() const { return low() & 0xFFFF; }
  int detail() const { return (low() >> 16) & 0xFFFF; }
  int edges() const { return high() & 0xFF; }
  int foreground() const { return (high() >> 8) & 0xFF; }
  int u() const { return (high() >> 16) & 0xFF; }
  int v() const { return (high() >> 24) & 0xFF; }

 private:
  int low() const { return static_cast<int>(bits_); }
  int high() const { return static_cast<int>(bits_ >> 32); }

  std::uint64_t bits_ = 0;
};

// The sum of `term(cell)`. Several partial sums let the compiler use vectors without reordering additions.
template <typename Term>
float sum_cells(const Term& term) {
  constexpr int lanes = 8;
  std::array<float, lanes> sums{};
  for (int first = 0; first < BlockStats::cell_count; first += lanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) sums[lane] += term(first + lane);
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

template <typename Term>
float mean_cells(const Term& term) {
  return sum_cells(term) / BlockStats::cell_count;
}

// The share of the cells for which `test(cell)` holds.
template <typename Test>
float share_of_cells(const Test& test) {
  int count = 0;
  for (int cell = 0; cell < BlockStats::cell_count; ++cell) count += test(cell) ? 1 : 0;
  return static_cast<float>(count) / BlockStats::cell_count;
}

// Calls `visit(cell)` for a box of cells.
template <typename Visit>
void for_cells(Box cells, const Visit& visit) {
  for (int row = cells.y; row < cells.y + cells.height; ++row) {
    for (int column = cells.x; column < cells.x + cells.width; ++column) visit(cell_at(column, row));
  }
}

float mean(const Grid& grid);
float deviation(const Grid& grid);
// Pearson's; 0 if either is flat.
float correlation(const Grid& a, const Grid& b);
// That share of the way to `target`, neither being negative. A value that fades away ends at 0. It would
// otherwise stick at a subnormal number, on which Intel's processors take many times as long.
inline float approached(float value, float target, float rate) {
  const float moved = value + rate * (target - value);
  return moved < 1e-20F ? 0 : moved;
}
void approach(Grid& grid, const Grid& target, float rate);

// The cells that a box of analysis pixels touches.
Box cells_of(Box box, Size analysis);
// The cells that any of the polygons reaches into.
CellSet cells_of(std::span<const Polygon> polygons);
// With a margin of cells, as far as the grid goes.
Box widened(Box cells, int margin);

}  // namespace ocelli::view
