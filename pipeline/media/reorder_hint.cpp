#include "pipeline/media/reorder_hint.h"

#include <gst/codecparsers/gsth264parser.h>

#include <bit>
#include <memory>

namespace ocelli {
namespace {

using Bytes = std::vector<std::uint8_t>;

// No two zero bytes in a NAL unit are followed by a byte up to this, unless it is put between them.
constexpr std::uint8_t escape = 3;

Bytes unescaped(std::span<const std::uint8_t> nal) {
  Bytes plain;
  int zeros = 0;
  for (const std::uint8_t byte : nal) {
    if (zeros < 2 || byte != escape) plain.push_back(byte);
    zeros = byte == 0 ? zeros + 1 : 0;
  }
  return plain;
}

void append_escaped(Bytes& to, const Bytes& plain) {
  int zeros = 0;
  for (const std::uint8_t byte : plain) {
    if (zeros == 2 && byte <= escape) {
      to.push_back(escape);
      zeros = 0;
    }
    to.push_back(byte);
    zeros = byte == 0 ? zeros + 1 : 0;
  }
}

// The bits that follow the restriction's flag: one more flag, and six Exp-Golomb codes. 0 if it has none.
std::size_t restriction_bits(GstH264NalUnit nal) {
  GstH264SPS sps{};
  if (gst_h264_parse_sps(&nal, &sps) != GST_H264_PARSER_OK) return 0;
  const GstH264VUIParams& vui = sps.vui_parameters;
  std::size_t bits = 0;
  if (sps.vui_parameters_present_flag && vui.bitstream_restriction_flag) {
    bits = 1;
    for (const std::uint64_t value :
         {vui.max_bytes_per_pic_denom, vui.max_bits_per_mb_denom, vui.log2_max_mv_length_horizontal,
          vui.log2_max_mv_length_vertical, vui.num_reorder_frames, vui.max_dec_frame_buffering}) {
      bits += 2 * std::bit_width(value + 1) - 1;
    }
  }
  gst_h264_sps_clear(&sps);
  return bits;
}

// The restriction is the last thing in the set, before the bit that ends every NAL unit.
Bytes cut_restriction(Bytes sps, std::size_t bits) {
  while (sps.back() == 0) sps.pop_back();
  const std::size_t flag = 8 * sps.size() - 1 - std::countr_zero(sps.back()) - bits - 1;
  const std::size_t end = flag + 1;
  sps[flag / 8] &= static_cast<std::uint8_t>(0xFF00 >> flag % 8);
  sps.resize(flag / 8 + 1);
  sps.resize(end / 8 + 1);
  sps.back() |= static_cast<std::uint8_t>(0x80 >> end % 8);
  return sps;
}

}  // namespace

std::vector<std::uint8_t> without_reorder_hint(std::span<const std::uint8_t> access_unit) {
  const std::unique_ptr<GstH264NalParser, decltype(&gst_h264_nal_parser_free)> parser(
      gst_h264_nal_parser_new(), gst_h264_nal_parser_free);
  Bytes result;
  auto copied = access_unit.begin();
  GstH264NalUnit nal{};
  while (gst_h264_parser_identify_nalu(parser.get(), access_unit.data(), nal.offset + nal.size,
                                       access_unit.size(), &nal) == GST_H264_PARSER_OK) {
    const std::size_t bits = nal.type == GST_H264_NAL_SPS ? restriction_bits(nal) : 0;
    if (bits == 0) continue;
    const auto sps = access_unit.subspan(nal.offset, nal.size);
    result.insert(result.end(), copied, sps.begin());
    append_escaped(result, cut_restriction(unescaped(sps), bits));
    copied = sps.end();
  }
  result.insert(result.end(), copied, access_unit.end());
  return result;
}

}  // namespace ocelli
