#include "pipeline/media/bitstream.h"

#include "pipeline/media/codec_traits.h"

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
  const CodecTraits* traits = traits_of(codec);
  return !traits || !traits->has_parameter_sets || traits->has_parameter_sets(bytes);
}

StreamInfo stream_info(const AccessUnit& keyframe) {
  const StreamFormat& format = *keyframe.format;
  const CodecTraits* codec = traits_of(format.codec);
  return {.size = format.size,
          .fps = format.declared_fps,
          .codec = format.codec,
          .reference_frames = codec && codec->reference_frames ? codec->reference_frames(keyframe.bytes) : 0};
}

}  // namespace ocelli
