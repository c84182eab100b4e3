#include "pipeline/capture/rtp/encodings.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "pipeline/media/codec_traits.h"

namespace ocelli::rtp {
namespace {

constexpr std::array encodings{
    Encoding{.name = "h264", .title = "H.264", .has_headers = true},
    Encoding{.name = "h265", .title = "H.265", .has_headers = true},
    Encoding{.name = "jpeg", .title = "MJPEG", .static_type = 26, .has_headers = true},
    Encoding{.name = "mp2t", .title = "MPEG-TS", .static_type = 33, .has_headers = true},
    Encoding{.name = "mp4v-es", .title = "MPEG-4", .depayloader = "rtpmp4vdepay"},
    Encoding{.name = "mpv", .title = "MPEG-2", .static_type = 32, .depayloader = "rtpmpvdepay"},
    Encoding{.name = "h263", .title = "H.263", .static_type = 34, .depayloader = "rtph263depay"},
    Encoding{.name = "h263-1998", .title = "H.263", .depayloader = "rtph263pdepay"},
    Encoding{.name = "h263-2000", .title = "H.263", .depayloader = "rtph263pdepay"},
    Encoding{.name = "vp8", .title = "VP8", .depayloader = "rtpvp8depay"},
    Encoding{.name = "vp9", .title = "VP9", .depayloader = "rtpvp9depay"},
};

constexpr const Encoding* named(std::string_view name) {
  const auto* found = std::ranges::find(encodings, name, &Encoding::name);
  return found == encodings.end() ? nullptr : found;
}

constexpr const Encoding* h264 = named("h264");
constexpr const Encoding* h265 = named("h265");
constexpr const Encoding* jpeg = named("jpeg");
constexpr const Encoding* mp2t = named("mp2t");
constexpr const Encoding* mp4v = named("mp4v-es");

constexpr std::size_t telling_bytes = 6;

bool is_one_of(int value, std::initializer_list<int> values) {
  return std::ranges::count(values, value) > 0;
}

// `rest` follows the header of a NAL unit of this type.
bool is_h264_sps(int type, Bytes rest) {
  return type == 7 && rest.size() >= 3 && is_one_of(rest[0], {66, 77, 88, 100, 110, 122, 244}) &&
         rest[2] >= 9 && rest[2] <= 62;  // a profile and a level
}

bool is_h265_vps(Bytes unit) {
  return unit.size() >= telling_bytes && number_in(unit.first(2)) == 0x4001 &&
         number_in(unit.subspan(4, 2)) == 0xFFFF;
}

// Whether one of an aggregation packet's units is such.
bool aggregates(Bytes rest, bool (*is_such)(Bytes unit)) {
  for (; rest.size() > 2;
       rest = rest.subspan(std::min<std::size_t>(rest.size(), 2 + number_in(rest.first(2))))) {
    if (is_such(rest.subspan(2))) return true;
  }
  return false;
}

// The two codecs' usual NAL units and packets have no first byte in common.
Guess guess_nal(Bytes payload) {
  if (payload.size() < 2) return {};
  const auto starts_h264 = [](Bytes unit) { return is_h264_sps(unit[0] & 0x9F, unit.subspan(1)); };
  const int h264_type = payload[0] & 0x9F;
  if (starts_h264(payload)) return {h264, true};
  if (h264_type == 24) return {h264, aggregates(payload.subspan(1), starts_h264)};
  if (h264_type == 28)
    return {h264, payload[1] >= 0x80 && is_h264_sps(payload[1] & 0x1F, payload.subspan(2))};
  if (h264_type == 1 || h264_type == 5) return {h264};

  if (payload[1] < 1 || payload[1] > 7) return {};
  const int h265_type = payload[0] % 2 == 0 ? payload[0] / 2 : -1;
  if (is_h265_vps(payload)) return {h265, true};
  if (h265_type == 48) return {h265, aggregates(payload.subspan(2), is_h265_vps)};
  return is_one_of(h265_type, {1, 19, 20, 21, 49}) ? Guess{h265} : Guess{};
}

bool is_transport_stream(Bytes payload) {
  constexpr std::size_t packet_bytes = 188;
  if (payload.size() % packet_bytes != 0) return false;
  for (std::size_t at = 0; at < payload.size(); at += packet_bytes) {
    if (payload[at] != 0x47) return false;
  }
  return true;
}

}  // namespace

std::unique_ptr<Depacketizer> Encoding::open(const Setting& setting) const {
  if (depayloader) return open_depayloader(depayloader, name, setting);
  if (this == mp2t) return open_transport_stream(setting);
  if (this == jpeg) return open_jpeg_depacketizer(setting);
  return open_nal_depacketizer(this == h264 ? Codec::h264 : Codec::h265, setting);
}

const Encoding* declared_encoding(const RtpFormat& format) {
  if (!format.encoding.empty()) {
    const std::string name = absl::AsciiStrToLower(format.encoding);
    const std::optional<Codec> codec = codec_named(name);
    return codec == Codec::mjpeg ? jpeg : named(codec ? to_string(*codec) : name);
  }
  const auto* found =
      std::ranges::find(encodings, std::optional(format.payload_type), &Encoding::static_type);
  if (found != encodings.end()) return found;
  if (!format.parameter("sprop-sps").empty()) return h265;
  const bool of_h264 =
      !format.parameter("sprop-parameter-sets").empty() || !format.parameter("packetization-mode").empty();
  return of_h264 ? h264 : nullptr;
}

Guess guess_encoding(Bytes payload) {
  if (payload.size() < telling_bytes) return guess_nal(payload);
  const std::uint32_t start = number_in(payload.first(4));
  if (start == 0 && is_one_of(payload[4], {0, 1, 64, 65}) && payload[5] != 0)
    return {jpeg, payload[5] == 255};
  if (start == 0x1B0 || start == 0x1B6) return {mp4v};
  if (start == 1) return guess_nal(payload.subspan(4));
  if (start >> 8 == 1) return guess_nal(payload.subspan(3));
  if (is_transport_stream(payload)) return {mp2t, payload.size() > 188};
  return guess_nal(payload);
}

}  // namespace ocelli::rtp
