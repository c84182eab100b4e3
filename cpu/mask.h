#pragma once

#include <cstdint>
#include <vector>

#include "vision/bit_plane.h"

namespace ocelli::cpu {

// A BitPlane to work in: it keeps its memory from frame to frame, and its rows are whole vectors. Whoever
// writes a row calls trim() on it, so that bits past the width are zero. One thread at a time.
class Mask {
 public:
  static constexpr int vector_words = 8;

  // The pixels are undefined afterwards.
  void reshape(Size size);

  Size size() const { return size_; }
  int pitch_words() const { return pitch_words_; }
  std::uint32_t* row(int y) { return words_.data() + static_cast<std::size_t>(y) * pitch_words_; }
  const std::uint32_t* row(int y) const { return words_.data() + static_cast<std::size_t>(y) * pitch_words_; }
  // Clears the bits past the width in a row of pitch_words().
  void trim(std::uint32_t* words) const;

  // Takes the size of `frame`, and sets the pixels whose luma is not zero.
  void pack(FrameView frame);
  // Clears the pixels of a plane of its own size, or none for an empty one.
  void subtract(const BitPlane& plane);
  BitPlane to_bit_plane() const;

 private:
  Size size_;
  int pitch_words_ = 0;
  std::vector<std::uint32_t> words_;
};

}  // namespace ocelli::cpu
