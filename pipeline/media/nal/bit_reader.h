#pragma once

#include "pipeline/media/nal/annex_b.h"

namespace ocelli::nal {

// Reads a NAL unit's fields, passing over the bytes that prevent false start codes. Past the end it gives
// zeros, and has failed.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  // At most 31 bits.
  int bits(int count) {
    for (; cached_ < count; cached_ += 8) cache_ = cache_ << 8 | next_byte();
    cached_ -= count;
    return static_cast<int>(cache_ >> cached_ & ((1U << count) - 1));
  }

  bool flag() { return bits(1) != 0; }

  // An unsigned Exp-Golomb code.
  int number() {
    constexpr int longest = 24;
    int zeros = 0;
    while (!flag()) {
      if (++zeros <= longest) continue;
      failed_ = true;
      return 0;
    }
    return (1 << zeros) - 1 + bits(zeros);
  }

  bool failed() const { return failed_; }

 private:
  std::uint8_t next_byte() {
    if (zeros_ >= 2 && at_ < bytes_.size() && bytes_[at_] == 3) {
      ++at_;
      zeros_ = 0;
    }
    if (at_ == bytes_.size()) {
      failed_ = true;
      return 0;
    }
    zeros_ = bytes_[at_] == 0 ? zeros_ + 1 : 0;
    return bytes_[at_++];
  }

  Bytes bytes_;
  std::size_t at_ = 0;
  int zeros_ = 0;
  std::uint64_t cache_ = 0;
  int cached_ = 0;
  bool failed_ = false;
};

}  // namespace ocelli::nal
