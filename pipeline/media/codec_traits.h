#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vision/codec.h"

namespace ocelli {

// Debian's and Ubuntu's, of GStreamer's plugins.
namespace packages {
inline constexpr const char* good = "gstreamer1.0-plugins-good";
inline constexpr const char* bad = "gstreamer1.0-plugins-bad";
inline constexpr const char* ugly = "gstreamer1.0-plugins-ugly";
inline constexpr const char* libav = "gstreamer1.0-libav";
}  // namespace packages

struct PackagedElement {
  const char* name = nullptr;
  const char* package = nullptr;
};

struct EncoderOptions;
namespace nal {
class Syntax;
}

// All that capture, decoding, clips and the simulator know about one codec.
struct CodecTraits {
  using Properties = std::vector<std::pair<const char*, std::string>>;

  Codec codec = Codec::other;
  std::string_view title;                 // in messages
  std::vector<std::string_view> aliases;  // that a profile may use in place of to_string()
  double typical_bits_per_second = 0;     // of a camera at 1920x1080@25
  bool intra_only = false;                // every picture is a keyframe
  bool quicktime = false;                 // players know its clips as QuickTime, not as MP4

  const char* media_type = nullptr;  // GStreamer's
  PackagedElement parser;            // cuts the stream into pictures; no name if they always come whole
  const char* parsed_form = "";      // the fields of the caps that decoders want from the parser
  const char* sample_entry = "";     // its name in an MP4 file
  const char* configuration_box =
      "";                          // in that entry, if it has one; its NAL units then start with their length
  const char* packaged_form = "";  // the fields of the caps with which the parser makes that box
  PackagedElement payloader;
  PackagedElement decoder;
  PackagedElement encoder;

  // Each of these is null where the codec has no such thing.
  Properties (*encoder_properties)(const EncoderOptions&) = nullptr;
  const nal::Syntax* nal_syntax = nullptr;
};

// A row for each of known_codecs.
std::span<const CodecTraits> codec_table();

// These are null for Codec::other, and for what would be that.
const CodecTraits* traits_of(Codec codec);
const CodecTraits* traits_of_media_type(std::string_view media_type);

// `name` is in lower case.
std::optional<Codec> codec_named(std::string_view name);

// Such as "H.264, H.265 or MJPEG", and "h264, h265 or mjpeg".
std::string codec_titles(std::string_view conjunction);
std::string codec_choices();

}  // namespace ocelli
