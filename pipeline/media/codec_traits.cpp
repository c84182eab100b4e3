#include "pipeline/media/codec_traits.h"

#include <fmt/core.h>
#include <gst/codecparsers/gsth264parser.h>
#include <gst/codecparsers/gsth265parser.h>

#include <algorithm>
#include <array>

#include "pipeline/media/encoder_properties.h"

namespace ocelli {
namespace {

using Bytes = CodecTraits::Bytes;

// H.264

// The sequence parameter set before the first slice. Its size runs on to the end of the access unit.
std::optional<GstH264NalUnit> find_h264_sps(Bytes bytes) {
  static GstH264NalParser* const parser =
      gst_h264_nal_parser_new();  // large, and identifying leaves it alone
  GstH264NalUnit nal{};
  while (gst_h264_parser_identify_nalu_unchecked(parser, bytes.data(), nal.offset, bytes.size(), &nal) ==
             GST_H264_PARSER_OK &&
         nal.type > GST_H264_NAL_SLICE_IDR) {
    if (nal.type == GST_H264_NAL_SPS) return nal;
  }
  return std::nullopt;
}

int h264_reference_frames(Bytes keyframe) {
  constexpr unsigned most = 16;
  auto nal = find_h264_sps(keyframe);
  GstH264SPS sps{};
  if (!nal || gst_h264_parse_sps(&*nal, &sps) != GST_H264_PARSER_OK) return 0;
  const unsigned frames = sps.num_ref_frames;
  gst_h264_sps_clear(&sps);
  return frames > most ? 0 : static_cast<int>(frames);
}

CodecTraits h264() {
  return {.codec = Codec::h264,
          .title = "H.264",
          .aliases = {"h.264", "avc"},
          .typical_bits_per_second = 4e6,
          .media_type = "video/x-h264",
          .parser = {"h264parse", packages::bad},
          .parsed_form = "stream-format=byte-stream,alignment=au",
          .rtp_encoding = "h264",
          .depayloader = {"rtph264depay", packages::good},
          .payloader = {"rtph264pay", packages::good},
          .decoder = {"avdec_h264", packages::libav},
          .encoder = {"x264enc", packages::ugly},
          .encoder_properties = x264_properties,
          .has_parameter_sets = [](Bytes bytes) { return find_h264_sps(bytes).has_value(); },
          .reference_frames = h264_reference_frames};
}

// H.265

bool has_h265_sps(Bytes bytes) {
  static GstH265Parser* const parser = gst_h265_parser_new();  // large, and identifying leaves it alone
  GstH265NalUnit nal{};
  while (gst_h265_parser_identify_nalu_unchecked(parser, bytes.data(), nal.offset, bytes.size(), &nal) ==
             GST_H265_PARSER_OK &&
         nal.type >= GST_H265_NAL_VPS) {
    if (nal.type == GST_H265_NAL_SPS) return true;
  }
  return false;
}

CodecTraits h265() {
  return {.codec = Codec::h265,
          .title = "H.265",
          .aliases = {"h.265", "hevc"},
          .typical_bits_per_second = 2e6,
          .media_type = "video/x-h265",
          .parser = {"h265parse", packages::bad},
          .parsed_form = "stream-format=byte-stream,alignment=au",
          .rtp_encoding = "h265",
          .depayloader = {"rtph265depay", packages::good},
          .payloader = {"rtph265pay", packages::good},
          .decoder = {"avdec_h265", packages::libav},
          .encoder = {"x265enc", packages::bad},
          .encoder_properties = x265_properties,
          .has_parameter_sets = has_h265_sps};
}

// MJPEG

CodecTraits mjpeg() {
  return {.codec = Codec::mjpeg,
          .title = "MJPEG",
          .aliases = {"jpeg"},
          .typical_bits_per_second = 40e6,
          .intra_only = true,
          .quicktime = true,
          .media_type = "image/jpeg",
          .rtp_encoding = "jpeg",
          .depayloader = {"rtpjpegdepay", packages::good},
          .payloader = {"rtpjpegpay", packages::good},
          .decoder = {"jpegdec", packages::good},
          .encoder = {"jpegenc", packages::good},
          .encoder_properties = jpeg_properties};
}

template <typename Predicate>
const CodecTraits* find_row(Predicate matches) {
  const auto row = std::ranges::find_if(codec_table(), matches);
  return row == codec_table().end() ? nullptr : &*row;
}

std::string listed(std::string_view (*word)(const CodecTraits&), std::string_view conjunction) {
  std::string text;
  for (const CodecTraits& row : codec_table()) {
    if (!text.empty()) text += &row == &codec_table().back() ? fmt::format(" {} ", conjunction) : ", ";
    text += word(row);
  }
  return text;
}

}  // namespace

std::span<const CodecTraits> codec_table() {
  // Never destroyed, as capture's threads may outlive main().
  static const auto* const table = new std::array{h264(), h265(), mjpeg()};
  static_assert(sizeof *table == known_codecs.size() * sizeof(CodecTraits), "every codec needs a row");
  return *table;
}

const CodecTraits* traits_of(Codec codec) {
  return find_row([&](const CodecTraits& row) { return row.codec == codec; });
}

const CodecTraits* traits_of_media_type(std::string_view media_type) {
  return find_row([&](const CodecTraits& row) { return row.media_type == media_type; });
}

std::optional<Codec> codec_named(std::string_view name) {
  const CodecTraits* named = find_row([&](const CodecTraits& row) {
    return to_string(row.codec) == name || std::ranges::count(row.aliases, name) > 0;
  });
  return named ? std::optional(named->codec) : std::nullopt;
}

std::string codec_titles(std::string_view conjunction) {
  return listed([](const CodecTraits& row) { return row.title; }, conjunction);
}

std::string codec_choices() {
  return listed([](const CodecTraits& row) { return to_string(row.codec); }, "or");
}

}  // namespace ocelli
