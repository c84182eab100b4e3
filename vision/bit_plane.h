#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vision/frame.h"

namespace ocelli {

// One bit a pixel. Pixel x is bit x % 32 of word x / 32 in its row; bits past the width are zero.
class BitPlane {
 public:
  static constexpr int word_bits = 32;
  static constexpr int words_per_row(int width) { return ceil_div(width, word_bits); }

  BitPlane() = default;
  explicit BitPlane(Size size) : size_(size), words_(row_start(size.height)) {}

  Size size() const { return size_; }
  bool empty() const { return words_.empty(); }
  std::span<std::uint32_t> words() { return words_; }
  std::span<const std::uint32_t> words() const { return words_; }
  std::uint32_t* row(int y) { return words_.data() + row_start(y); }
  const std::uint32_t* row(int y) const { return words_.data() + row_start(y); }

  bool get(int x, int y) const { return (row(y)[x / word_bits] >> (x % word_bits) & 1U) != 0; }
  void set(int x, int y) { row(y)[x / word_bits] |= 1U << (x % word_bits); }
  int count() const;

  // A gray image of 0 and 255.
  Image to_image() const;

  bool operator==(const BitPlane&) const = default;

 private:
  std::size_t row_start(int y) const { return static_cast<std::size_t>(y) * words_per_row(size_.width); }

  Size size_;
  std::vector<std::uint32_t> words_;
};

}  // namespace ocelli
