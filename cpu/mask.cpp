#include "cpu/mask.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/mask.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/row_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

void pack_rows(FrameView frame, Mask& mask) {
  const hn::CappedTag<std::uint8_t, group_pixels> d;
  const Size size = frame.layout.size;
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* luma = frame.luma(y);
    write_row_bits(d, size.width, mask.row(y),
                   [&](int x) HWY_ATTR { return hn::Not(hn::Eq(hn::LoadU(d, luma + x), hn::Zero(d))); });
    mask.trim(mask.row(y));
  }
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {

HWY_EXPORT(pack_rows);

void Mask::reshape(Size size) {
  size_ = size;
  pitch_words_ = round_up(BitPlane::words_per_row(size.width), vector_words);
  words_.resize(std::max(words_.size(), static_cast<std::size_t>(pitch_words_) * size.height));
}

void Mask::trim(std::uint32_t* words) const {
  const int used = BitPlane::words_per_row(size_.width);
  words[used - 1] &= ~0U >> (used * BitPlane::word_bits - size_.width);
  std::fill(words + used, words + pitch_words_, 0);
}

void Mask::pack(FrameView frame) {
  reshape(frame.layout.size);
  HWY_DYNAMIC_DISPATCH(pack_rows)(frame, *this);
}

void Mask::subtract(const BitPlane& plane) {
  const int words = BitPlane::words_per_row(plane.size().width);
  for (int y = 0; y < plane.size().height; ++y) {
    for (int i = 0; i < words; ++i) row(y)[i] &= ~plane.row(y)[i];
  }
}

BitPlane Mask::to_bit_plane() const {
  BitPlane plane(size_);
  for (int y = 0; y < size_.height; ++y)
    std::copy_n(row(y), BitPlane::words_per_row(size_.width), plane.row(y));
  return plane;
}

}  // namespace ocelli::cpu
#endif
