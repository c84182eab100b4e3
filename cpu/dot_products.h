#pragma once

#include <array>
#include <cstdint>

namespace ocelli::cpu {

// Twelve sums and the four vectors that feed them fill AVX2's sixteen registers.
inline constexpr int tile_rows = 4;
inline constexpr int tile_columns = 3;

// Pictures of thumbnail_layout.
struct TilePictures {
  std::array<const std::uint8_t*, tile_rows> rows;
  std::array<const std::uint8_t*, tile_columns> columns;
};

using TileSums = std::array<std::array<std::int32_t, tile_columns>, tile_rows>;

// The exact sum of products of each row's picture with each column's.
TileSums dot_products(const TilePictures& pictures);

}  // namespace ocelli::cpu
