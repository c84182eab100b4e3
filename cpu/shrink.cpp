#include "cpu/shrink.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "vision/result.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/shrink.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Sums every byte column of `rows` rows, padding included.
void sum_columns(const std::uint8_t* top, std::ptrdiff_t pitch_bytes, int rows, std::uint32_t* sums) {
  const hn::CappedTag<std::uint32_t, FrameLayout::row_alignment> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  for (std::ptrdiff_t x = 0; x < pitch_bytes; x += static_cast<int>(hn::Lanes(d))) {
    auto sum = hn::Zero(d);
    for (int y = 0; y < rows; ++y)
      sum = hn::Add(sum, hn::PromoteTo(d, hn::LoadU(bytes, top + y * pitch_bytes + x)));
    hn::StoreU(sum, d, sums + x);
  }
}

// Each lane gets the sum of `factor` neighbouring bytes.
template <int factor, typename Tag>
HWY_INLINE hn::Vec<Tag> sum_across(Tag d, const std::uint8_t* from) {
  const hn::Rebind<std::uint8_t, Tag> bytes;
  std::array<hn::Vec<decltype(bytes)>, factor> parts;
  if constexpr (factor == 2) hn::LoadInterleaved2(bytes, from, parts[0], parts[1]);
  if constexpr (factor == 3) hn::LoadInterleaved3(bytes, from, parts[0], parts[1], parts[2]);
  if constexpr (factor == 4) hn::LoadInterleaved4(bytes, from, parts[0], parts[1], parts[2], parts[3]);
  auto sum = hn::Zero(d);
#pragma GCC unroll 4
  for (const auto& part : parts) sum = hn::Add(sum, hn::PromoteTo(d, part));
  return sum;
}

// `to` is at least one vector wide; the last vector of a row steps back so as not to read past it.
template <int factor>
void shrink_by(FrameView from, MutableFrameView to) {
  const hn::CappedTag<std::int16_t, FrameLayout::row_alignment> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const int lanes = static_cast<int>(hn::Lanes(d));
  constexpr int area = factor * factor;
  const auto reciprocal = hn::Set(d, ceil_div(1 << 16, area));  // exact for every sum of these factors
  const Size size = to.layout.size;
  for (int y = 0; y < size.height; ++y) {
    for (int next = 0; next < size.width; next += lanes) {
      const int x = std::min(next, size.width - lanes);
      auto sum = hn::Set(d, area / 2);
#pragma GCC unroll 4
      for (int row = 0; row < factor; ++row)
        sum = hn::Add(sum, sum_across<factor>(d, from.luma(y * factor + row) + x * factor));
      hn::StoreU(hn::DemoteTo(bytes, hn::MulHigh(sum, reciprocal)), bytes, to.luma(y) + x);
    }
  }
}

// False for what it has no vector code for.
bool shrink_by_small_factor(FrameView from, int factor, MutableFrameView to) {
  if (factor < 2 || factor > 4 || to.layout.size.width < FrameLayout::row_alignment) return false;
  constexpr std::array by_factor{shrink_by<2>, shrink_by<3>, shrink_by<4>};
  by_factor.at(factor - 2)(from, to);
  return true;
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {
namespace {

HWY_EXPORT(sum_columns);
HWY_EXPORT(shrink_by_small_factor);

using ColumnSums = std::array<std::uint32_t, max_picture_side>;

struct Range {
  int start;
  int length;
};

std::uint8_t mean(std::uint64_t sum, std::uint64_t count) {
  return static_cast<std::uint8_t>((sum + count / 2) / count);
}

// Each pixel (x, y) of `to` becomes the mean luma over columns(x) and rows(y).
template <typename Columns, typename Rows>
void average_cells(FrameView from, MutableFrameView to, const Columns& columns, const Rows& rows) {
  ColumnSums sums;
  for (int y = 0; y < to.layout.size.height; ++y) {
    const Range down = rows(y);
    HWY_DYNAMIC_DISPATCH(sum_columns)(from.luma(down.start), from.layout.pitch_bytes(), down.length,
                                      sums.data());
    for (int x = 0; x < to.layout.size.width; ++x) {
      const Range across = columns(x);
      const std::uint32_t* first = sums.data() + across.start;
      to.luma(y)[x] = mean(std::accumulate(first, first + across.length, std::uint64_t{0}),
                           Size{across.length, down.length}.pixels());
    }
  }
}

// The first `count` chroma pairs of a row, all of whose columns exist. With the factor known, the division
// is a multiplication.
template <int factor>
int average_pairs(const std::uint32_t* sums, int count, std::uint8_t* to) {
  for (int x = 0; x < count; ++x, sums += 2 * factor, to += 2) {
    std::uint32_t u = factor * factor / 2;
    std::uint32_t v = u;
#pragma GCC unroll 4
    for (int i = 0; i < 2 * factor; i += 2) {
      u += sums[i];
      v += sums[i + 1];
    }
    to[0] = static_cast<std::uint8_t>(u / (factor * factor));
    to[1] = static_cast<std::uint8_t>(v / (factor * factor));
  }
  return count;
}

auto cells(int side, int count) {
  return [=](int i) {
    const int start = i * side / count;
    return Range{start, std::max((i + 1) * side / count - start, 1)};
  };
}

}  // namespace

void shrink_luma(FrameView from, int factor, MutableFrameView to) {
  if (HWY_DYNAMIC_DISPATCH(shrink_by_small_factor)(from, factor, to)) return;
  const auto squares = [=](int i) { return Range{i * factor, factor}; };
  average_cells(from, to, squares, squares);
}

void shrink_chroma(FrameView from, int factor, MutableFrameView to) {
  const Size plane = from.layout.chroma_size();
  const Size shrunk = to.layout.chroma_size();
  ColumnSums sums;
  for (int y = 0; y < shrunk.height; ++y) {
    const int rows = std::min(factor, plane.height - y * factor);
    HWY_DYNAMIC_DISPATCH(sum_columns)(from.chroma(y * factor), from.layout.pitch_bytes(), rows, sums.data());
    if (const std::uint32_t overhang = factor - rows; overhang > 0) {
      for (int x = 0; x < 2 * plane.width; ++x) sums[x] += overhang * from.chroma(plane.height - 1)[x];
    }
    constexpr std::array by_factor{average_pairs<1>, average_pairs<2>, average_pairs<3>, average_pairs<4>};
    const int whole = std::min(shrunk.width, plane.width / factor);
    const int done =
        factor <= std::ssize(by_factor) ? by_factor.at(factor - 1)(sums.data(), whole, to.chroma(y)) : 0;
    for (int x = 2 * done; x < 2 * shrunk.width; ++x) {
      std::uint64_t sum = 0;
      for (int i = 0; i < factor; ++i) sum += sums[2 * std::min(x / 2 * factor + i, plane.width - 1) + x % 2];
      to.chroma(y)[x] = mean(sum, Size{factor, factor}.pixels());
    }
  }
}

Image thumbnail(FrameView from) {
  Image image(thumbnail_layout);
  const Size size = from.layout.size;
  average_cells(from, image.view(), cells(size.width, thumbnail_layout.size.width),
                cells(size.height, thumbnail_layout.size.height));
  return image;
}

}  // namespace ocelli::cpu
#endif
