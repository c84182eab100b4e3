#include "pipeline/media/bitstream.h"

#include <fmt/core.h>
#include <gst/gst.h>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/nal/syntax.h"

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

std::string description_of(const StreamFormat& format) {
  const CodecTraits& codec = *traits_of(format.codec);
  int frames = 0;
  int seconds = 1;
  gst_util_double_to_fraction(format.declared_fps, &frames, &seconds);
  return fmt::format("{},parsed=true,width={},height={},framerate={}/{}{}{}", codec.media_type,
                     format.size.width, format.size.height, frames, seconds, codec.parser.name ? "," : "",
                     codec.parsed_form);
}

bool cropped_only_below(const AccessUnit& keyframe) {
  constexpr int most_rows = 31;
  const CodecTraits* codec = traits_of(keyframe.format->codec);
  if (!codec || !codec->nal_syntax) return false;
  for (nal::Bytes rest = keyframe.bytes, unit; !(unit = nal::take_unit(rest)).empty();) {
    if (codec->nal_syntax->kind(unit) != nal::Kind::sps) continue;
    const std::optional<nal::Sps> sps = codec->nal_syntax->read_sps(unit).sps;
    return sps && !sps->cropped_above && sps->coded.width == sps->format.size.width &&
           sps->coded.height - sps->format.size.height <= most_rows;
  }
  return false;
}

StreamInfo stream_info(const AccessUnit& keyframe) {
  const StreamFormat& format = *keyframe.format;
  return {.size = format.size,
          .fps = format.declared_fps,
          .codec = format.codec,
          .reference_frames = format.reference_frames,
          .b_frames = format.allows_b_frames,
          .chroma = format.chroma,
          .bit_depth = format.bit_depth,
          .interlaced = format.interlaced};
}

}  // namespace ocelli
