#pragma once

#include "cuda/kernels/patch.cuh"

namespace ocelli::cuda {

// Grows one frame's edges through its weak pixels, a patch at a time. Any number of threads may do so at
// once, in any patches: edges only grow, and whoever adds a pixel sees to its neighbours.
struct Flood {
  static constexpr int rows = Patch::max_rows;

  const std::uint32_t* weak;
  std::uint32_t* edges;
  int columns;
  int height;

  // Floods the patch from its own edges and those around it. Returns the neighbouring patches in which that
  // lets more grow, as bits 3 * (down + 1) + (right + 1).
  __device__ unsigned visit(int column, int top) const {
    std::uint32_t within[rows], before[rows];
    std::uint32_t open = 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const bool inside = top + row < height;
      within[row] = inside ? __ldg(weak + (top + row) * columns + column) : 0;
      before[row] = inside ? __ldcg(edges + (top + row) * columns + column) : 0;
      open |= within[row] & ~before[row];
    }
    if (open == 0) return 0;

    const Rim edge_rim = rim(column, top, open, [&](int word) { return __ldcg(edges + word); });
    std::uint32_t grown[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const std::uint32_t beside =
          ((edge_rim.left >> row & 7) != 0 ? 1 : 0) | ((edge_rim.right >> row & 7) != 0 ? 1U << 31 : 0);
      const std::uint32_t across = (row == 0 ? edge_rim.above : 0) | (row == rows - 1 ? edge_rim.below : 0);
      grown[row] = before[row] | (within[row] & (beside | widen(across)));
    }
    while (can_grow(grown, within)) sweep(grown, within);

    Rim gained{.above = grown[0] ^ before[0], .below = grown[rows - 1] ^ before[rows - 1]};
    std::uint32_t any = 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const std::uint32_t added = grown[row] ^ before[row];
      if (added != 0) atomicOr(edges + (top + row) * columns + column, added);
      gained.left |= (added & 1) << (row + 1);
      gained.right |= added >> 31 << (row + 1);
      any |= added;
    }
    if ((gained.above | gained.below | gained.left | gained.right) == 0) return 0;

    const Rim weak_rim = rim(column, top, any, [&](int word) { return __ldg(weak + word); });
    const auto ways = [](std::uint32_t side) {
      return (side & 1) | ((side >> 1 & ((1 << rows) - 1)) != 0 ? 1 << 3 : 0) | side >> (rows + 1) << 6;
    };
    return ways(widen(gained.left) & weak_rim.left & ~edge_rim.left) |
           ways(widen(gained.right) & weak_rim.right & ~edge_rim.right) << 2 |
           ((widen(gained.above) & weak_rim.above & ~edge_rim.above) != 0 ? 1 << 1 : 0) |
           ((widen(gained.below) & weak_rim.below & ~edge_rim.below) != 0 ? 1 << 7 : 0);
  }

 private:
  // The pixels around a patch. A side has a bit for each row, from the one above the patch to the one below.
  struct Rim {
    std::uint32_t above = 0;
    std::uint32_t below = 0;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
  };

  // A side is read only if `touching` has the patch's pixel on that side set.
  template <typename Load>
  __device__ Rim rim(int column, int top, std::uint32_t touching, Load load) const {
    const int first = (top - 1) * columns + column;
    const bool has_left = column > 0 && (touching & 1) != 0;
    const bool has_right = column + 1 < columns && touching >> 31 != 0;
    Rim rim{.above = top > 0 ? load(first) : 0,
            .below = top + rows < height ? load(first + (rows + 1) * columns) : 0};
#pragma unroll
    for (int row = 0; row < rows + 2; ++row) {
      const bool inside = (row > 0 || top > 0) && top + row - 1 < height;
      rim.left |= (inside && has_left ? load(first + row * columns - 1) : 0) >> 31 << row;
      rim.right |= ((inside && has_right ? load(first + row * columns + 1) : 0) & 1) << row;
    }
    return rim;
  }

  static __device__ std::uint32_t around(const std::uint32_t (&bits)[rows], int row) {
    return widen((row > 0 ? bits[row - 1] : 0) | bits[row] | (row + 1 < rows ? bits[row + 1] : 0));
  }

  static __device__ bool can_grow(const std::uint32_t (&grown)[rows], const std::uint32_t (&within)[rows]) {
    std::uint32_t frontier = 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) frontier |= around(grown, row) & within[row] & ~grown[row];
    return frontier != 0;
  }

  // The runs of `within` that hold a seed. Adding a seed carries through the rest of its run.
  static __device__ std::uint32_t fill_runs(std::uint32_t seeds, std::uint32_t within) {
    const auto upwards = [](std::uint32_t s, std::uint32_t w) { return (((w + s) ^ w) & w) | s; };
    seeds &= within;
    return upwards(seeds, within) | __brev(upwards(__brev(seeds), __brev(within)));
  }

  static __device__ void sweep(std::uint32_t (&grown)[rows], const std::uint32_t (&within)[rows]) {
#pragma unroll
    for (int step = 0; step < 2 * rows - 1; ++step) {
      const int row = step < rows ? step : 2 * rows - 2 - step;
      grown[row] = fill_runs(around(grown, row), within[row]);
    }
  }
};

}  // namespace ocelli::cuda
