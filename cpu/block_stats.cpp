#include "cpu/block_stats.h"

#include <array>
#include <bit>

#include "vision/block_stats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/block_stats.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// For each column of the rows of `band`, the sums of the luma and of the squared gradient.
void sum_band(FrameView picture, Box band, std::int32_t* lumas, std::int32_t* gradients) {
  const hn::CappedTag<std::int32_t, FrameLayout::row_alignment> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const Size size = picture.layout.size;
  const auto row_below = [&](int y) HWY_ATTR { return picture.luma(std::min(y + 1, size.height - 1)); };
  int x = 0;
  for (; x + lanes < size.width; x += lanes) {
    auto luma = hn::Zero(d);
    auto gradient = hn::Zero(d);
    auto here = hn::PromoteTo(d, hn::LoadU(bytes, picture.luma(band.y) + x));
    for (int y = band.y; y < band.y + band.height; ++y) {
      const auto below = hn::PromoteTo(d, hn::LoadU(bytes, row_below(y) + x));
      const auto across = hn::Sub(hn::PromoteTo(d, hn::LoadU(bytes, picture.luma(y) + x + 1)), here);
      const auto down = hn::Sub(below, here);
      luma = hn::Add(luma, here);
      gradient = hn::Add(gradient, hn::Add(hn::Mul(across, across), hn::Mul(down, down)));
      here = below;
    }
    hn::StoreU(luma, d, lumas + x);
    hn::StoreU(gradient, d, gradients + x);
  }
  for (; x < size.width; ++x) {
    lumas[x] = gradients[x] = 0;
    for (int y = band.y; y < band.y + band.height; ++y) {
      const std::uint8_t* row = picture.luma(y);
      lumas[x] += row[x];
      gradients[x] += static_cast<std::int32_t>(
          block_stats::squared_gradient(row[x], row[std::min(x + 1, size.width - 1)], row_below(y)[x]));
    }
  }
}

// It is here for the instruction that counts bits.
std::uint32_t count_bits(const Mask& plane, Box box) {
  constexpr int word_bits = BitPlane::word_bits;
  const int last = box.x + box.width - 1;
  std::uint32_t count = 0;
  for (int word = box.x / word_bits; word <= last / word_bits; ++word) {
    std::uint32_t inside = ~0U;
    if (word == box.x / word_bits) inside &= ~0U << (box.x % word_bits);
    if (word == last / word_bits) inside &= ~0U >> (word_bits - 1 - last % word_bits);
    for (int y = box.y; y < box.y + box.height; ++y) count += std::popcount(plane.row(y)[word] & inside);
  }
  return count;
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {
namespace {

HWY_EXPORT(sum_band);
HWY_EXPORT(count_bits);

using ColumnSums = std::array<std::int32_t, max_picture_side>;

std::uint32_t total(const ColumnSums& sums, Box box) {
  std::uint32_t sum = 0;
  for (int x = box.x; x < box.x + box.width; ++x) sum += static_cast<std::uint32_t>(sums[x]);
  return sum;
}

}  // namespace

std::shared_ptr<const BlockStats> take_block_stats(FrameView source, int factor, FrameView analysed,
                                                   const Mask& edges, const Mask& mask) {
  auto result = std::make_shared<BlockStats>();
  const auto count = HWY_DYNAMIC_DISPATCH(count_bits);
  ColumnSums lumas;
  ColumnSums gradients;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const Box box =
        block_stats::cell_box(analysed.layout.size, i % BlockStats::columns, i / BlockStats::columns);
    if (i % BlockStats::columns == 0)
      HWY_DYNAMIC_DISPATCH(sum_band)(analysed, box, lumas.data(), gradients.data());
    BlockCell& cell = result->cells[i];
    cell = block_stats::to_cell(
        {total(lumas, box), total(gradients, box), count(edges, box), count(mask, box)}, box);
    if (source.layout.format == PixelFormat::gray) continue;
    const auto [byte, row] = block_stats::chroma_sample(box, factor);
    cell.u = source.chroma(row)[byte];
    cell.v = source.chroma(row)[byte + 1];
  }
  return result;
}

}  // namespace ocelli::cpu
#endif
