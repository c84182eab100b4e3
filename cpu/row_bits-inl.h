// Highway's toggling guard: this file is compiled once for each instruction set.
#if defined(OCELLI_CPU_ROW_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OCELLI_CPU_ROW_BITS_INL_H
#undef OCELLI_CPU_ROW_BITS_INL_H
#else
#define OCELLI_CPU_ROW_BITS_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <cstring>

#include "vision/frame.h"

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Rows are padded to this many pixels, so a vector of no more lanes never reads past one.
inline constexpr int group_pixels = FrameLayout::row_alignment;

// Writes a row of a bit plane from `test(x)`, which gives a vector mask for the pixels from x on. It goes on
// to the end of the last group.
template <typename Tag, typename Test>
HWY_INLINE void write_row_bits(Tag d, int width, std::uint32_t* row, const Test& test) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  auto* out = reinterpret_cast<std::uint8_t*>(row);
  for (int x = 0; x < width; x += group_pixels, out += sizeof(std::uint16_t)) {
    std::uint16_t group = 0;
    for (int lane = 0; lane < group_pixels; lane += lanes) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(d, test(x + lane), reinterpret_cast<std::uint8_t*>(&bits));
      group |= static_cast<std::uint16_t>(bits << lane);
    }
    std::memcpy(out, &group, sizeof group);
  }
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
