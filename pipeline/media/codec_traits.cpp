#include "pipeline/media/codec_traits.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pipeline/media/encoder_properties.h"
#include "pipeline/media/nal/syntax.h"

namespace ocelli {
namespace {

CodecTraits h264() {
  return {.codec = Codec::h264,
          .title = "H.264",
          .aliases = {"h.264", "avc"},
          .typical_bits_per_second = 4e6,
          .media_type = "video/x-h264",
          .parser = {"h264parse", packages::bad},
          .parsed_form = "stream-format=byte-stream,alignment=au",
          .sample_entry = "avc1",
          .configuration_box = "avcC",
          .packaged_form = "stream-format=avc,alignment=au",
          .payloader = {"rtph264pay", packages::good},
          .decoder = {"avdec_h264", packages::libav},
          .encoder = {"x264enc", packages::ugly},
          .encoder_properties = x264_properties,
          .nal_syntax = &nal::h264_syntax()};
}

CodecTraits h265() {
  return {.codec = Codec::h265,
          .title = "H.265",
          .aliases = {"h.265", "hevc"},
          .typical_bits_per_second = 2e6,
          .media_type = "video/x-h265",
          .parser = {"h265parse", packages::bad},
          .parsed_form = "stream-format=byte-stream,alignment=au",
          .sample_entry = "hvc1",
          .configuration_box = "hvcC",
          .packaged_form = "stream-format=hvc1,alignment=au",
          .payloader = {"rtph265pay", packages::good},
          .decoder = {"avdec_h265", packages::libav},
          .encoder = {"x265enc", packages::bad},
          .encoder_properties = x265_properties,
          .nal_syntax = &nal::h265_syntax()};
}

CodecTraits mjpeg() {
  return {.codec = Codec::mjpeg,
          .title = "MJPEG",
          .aliases = {"jpeg"},
          .typical_bits_per_second = 40e6,
          .intra_only = true,
          .quicktime = true,
          .media_type = "image/jpeg",
          .sample_entry = "jpeg",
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
