#include "cpu/dot_products.h"

#include "vision/result.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dot_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

TileSums multiply_tile(const TilePictures& pictures) {
  const hn::ScalableTag<std::int32_t> wide;
  const hn::ScalableTag<std::int16_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  static_assert(thumbnail_layout.bytes() * 255 * 255 <= INT32_MAX);
  static_assert(thumbnail_layout.bytes() % hn::MaxLanes(d) == 0);

  // Some instruction sets need two accumulators for a sum; on x86 the second is optimised away.
  hn::Vec<decltype(wide)> first[tile_rows][tile_columns]{};
  hn::Vec<decltype(wide)> second[tile_rows][tile_columns]{};
  for (std::size_t at = 0; at < thumbnail_layout.bytes(); at += hn::Lanes(d)) {
#pragma GCC unroll 4
    for (int i = 0; i < tile_rows; ++i) {
      const auto row = hn::PromoteTo(d, hn::LoadU(bytes, pictures.rows[i] + at));
#pragma GCC unroll 4
      for (int j = 0; j < tile_columns; ++j) {
        const auto column = hn::PromoteTo(d, hn::LoadU(bytes, pictures.columns[j] + at));
        first[i][j] = hn::ReorderWidenMulAccumulate(wide, row, column, first[i][j], second[i][j]);
      }
    }
  }
  TileSums sums{};
#pragma GCC unroll 4
  for (int i = 0; i < tile_rows; ++i) {
#pragma GCC unroll 4
    for (int j = 0; j < tile_columns; ++j) {
      sums[i][j] = hn::GetLane(hn::SumOfLanes(wide, hn::Add(first[i][j], second[i][j])));
    }
  }
  return sums;
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {

HWY_EXPORT(multiply_tile);

TileSums dot_products(const TilePictures& pictures) {
  return HWY_DYNAMIC_DISPATCH(multiply_tile)(pictures);
}

}  // namespace ocelli::cpu
#endif
