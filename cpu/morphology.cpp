#include "cpu/morphology.h"

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/morphology.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Dilates by a square, 32 pixels a lane: down the columns into one row, then along that row. To erode, it
// dilates the complement.
void spread_rows(const Mask& from, int radius, bool erode, Mask& to) {
  const hn::CappedTag<std::uint32_t, Mask::vector_words> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto flip = hn::Set(d, erode ? ~0U : 0U);
  const int height = from.size().height;
  // An empty word on either side stands for what lies outside the picture.
  std::array<std::uint32_t, BitPlane::words_per_row(max_picture_side) + 2> guarded{};
  std::uint32_t* columns = guarded.data() + 1;

  for (int y = 0; y < height; ++y) {
    const int top = std::max(y - radius, 0);
    const int bottom = std::min(y + radius, height - 1);
    for (int i = 0; i < from.pitch_words(); i += lanes) {
      auto any = hn::Zero(d);
      for (int near = top; near <= bottom; ++near)
        any = hn::Or(any, hn::Xor(hn::LoadU(d, from.row(near) + i), flip));
      hn::StoreU(any, d, columns + i);
    }
    from.trim(columns);
    for (int i = 0; i < from.pitch_words(); i += lanes) {
      const auto left = hn::LoadU(d, columns + i - 1);
      const auto centre = hn::LoadU(d, columns + i);
      const auto right = hn::LoadU(d, columns + i + 1);
      auto any = centre;
      for (int step = 1; step <= radius; ++step) {
        const int rest = BitPlane::word_bits - step;
        any = hn::Or3(any, hn::ShiftLeftSame(centre, step), hn::ShiftRightSame(left, rest));
        any = hn::Or3(any, hn::ShiftRightSame(centre, step), hn::ShiftLeftSame(right, rest));
      }
      hn::StoreU(hn::Xor(any, flip), d, to.row(y) + i);
    }
    to.trim(to.row(y));
  }
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {

HWY_EXPORT(spread_rows);

void clean(Mask& mask, const MorphologySettings& settings, Mask& scratch) {
  scratch.reshape(mask.size());
  const auto spread = [&](int radius, bool erode) {
    if (radius == 0) return;
    HWY_DYNAMIC_DISPATCH(spread_rows)(mask, radius, erode, scratch);
    std::swap(mask, scratch);
  };
  // The opening ends and the closing starts with a dilation; the two are one.
  spread(settings.open_radius, true);
  spread(settings.open_radius + settings.close_radius, false);
  spread(settings.close_radius, true);
}

}  // namespace ocelli::cpu
#endif
