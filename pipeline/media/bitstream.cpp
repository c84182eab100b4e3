#include "pipeline/media/bitstream.h"

namespace ocelli {

std::optional<Size> jpeg_size(std::span<const std::uint8_t> bytes) {
  const auto word = [&](std::size_t at) { return bytes[at] << 8 | bytes[at + 1]; };
  if (bytes.size() < 2 || word(0) != 0xFFD8) return std::nullopt;
  for (std::size_t at = 2; at + 9 <= bytes.size();) {
    const int marker = bytes[at + 1];
    if (bytes[at] != 0xFF || marker == 0xFF || marker == 0) {  // filling between segments
      ++at;
      continue;
    }
    // C0 to CF start a frame, but for three that define tables.
    if ((marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      const Size size{word(at + 7), word(at + 5)};
      return size.pixels() > 0 ? std::optional(size) : std::nullopt;
    }
    at += 2 + word(at + 2);
  }
  return std::nullopt;
}

bool has_parameter_sets(Codec codec, std::span<const std::uint8_t> bytes) {
  const bool h264 = codec == Codec::h264;
  for (std::size_t at = 3; at < bytes.size(); ++at) {
    if (bytes[at - 1] != 1 || bytes[at - 2] != 0 || bytes[at - 3] != 0) continue;
    const int type = h264 ? bytes[at] & 0x1F : bytes[at] >> 1 & 0x3F;
    if (type == (h264 ? 7 : 33)) return true;
    if (type <= (h264 ? 5 : 31)) return false;
  }
  return false;
}

}  // namespace ocelli
