#include "pipeline/media/reference_frames.h"

#include <algorithm>
#include <array>

namespace ocelli {
namespace {

constexpr int max_reference_frames = 16;
constexpr std::array profiles_with_chroma_format{44,  83,  86,  100, 110, 118, 122,
                                                 128, 134, 135, 138, 139, 244};

// Reads a NAL unit's payload, without the bytes that keep start codes out of it. Once spoilt it gives zeros.
class PayloadBits {
 public:
  explicit PayloadBits(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  int read(int bits) {
    int value = 0;
    for (; bits > 0; --bits) value = value << 1 | bit();
    return value;
  }

  int golomb() {
    int zeros = 0;
    while (!spoilt_ && bit() == 0) spoilt_ = spoilt_ || ++zeros > 30;
    return spoilt_ ? 0 : (1 << zeros) - 1 + read(zeros);
  }

  bool spoilt() const { return spoilt_; }

 private:
  int bit() {
    std::size_t at = position_ / 8;
    if (at >= 2 && at < bytes_.size() && bytes_[at] == 3 && bytes_[at - 1] == 0 && bytes_[at - 2] == 0) {
      position_ = 8 * ++at;
    }
    spoilt_ = spoilt_ || at >= bytes_.size();
    return spoilt_ ? 0 : bytes_[at] >> (7 - position_++ % 8) & 1;
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = 0;
  bool spoilt_ = false;
};

void skip_scaling_list(PayloadBits& bits, int entries) {
  for (int scale = 8; entries > 0 && scale != 0; --entries) {
    const int code = bits.golomb();
    scale = (scale + (code % 2 == 1 ? code / 2 + 1 : -code / 2)) & 0xFF;
  }
}

void skip_chroma_format(PayloadBits& bits) {
  const bool full_chroma = bits.golomb() == 3;
  if (full_chroma) bits.read(1);
  bits.golomb();  // the bit depths of luma
  bits.golomb();  // and of chroma
  bits.read(1);
  if (bits.read(1) == 0) return;
  for (int list = 0; list < (full_chroma ? 12 : 8); ++list) {
    if (bits.read(1) == 1) skip_scaling_list(bits, list < 6 ? 16 : 64);
  }
}

void skip_picture_order(PayloadBits& bits) {
  const int type = bits.golomb();
  if (type == 0) bits.golomb();
  if (type != 1) return;
  bits.read(1);
  bits.golomb();
  bits.golomb();
  for (int offsets = std::min(bits.golomb(), 255); offsets > 0; --offsets) bits.golomb();
}

// ITU-T H.264, 7.3.2.1.1, as far as max_num_ref_frames.
int declared_in(PayloadBits bits) {
  const int profile = bits.read(8);
  bits.read(16);  // constraints and level
  bits.golomb();  // the set's id
  if (std::ranges::binary_search(profiles_with_chroma_format, profile)) skip_chroma_format(bits);
  bits.golomb();  // the width of frame numbers
  skip_picture_order(bits);
  const int frames = bits.golomb();
  return bits.spoilt() || frames > max_reference_frames ? 0 : frames;
}

}  // namespace

int reference_frames(Codec codec, std::span<const std::uint8_t> keyframe) {
  if (codec != Codec::h264) return 0;
  for (std::size_t at = 3; at < keyframe.size(); ++at) {
    if (keyframe[at - 1] != 1 || keyframe[at - 2] != 0 || keyframe[at - 3] != 0) continue;
    const int type = keyframe[at] & 0x1F;
    if (type == 7) return declared_in(PayloadBits(keyframe.subspan(at + 1)));
    if (type <= 5) break;
  }
  return 0;
}

}  // namespace ocelli
