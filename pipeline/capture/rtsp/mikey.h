#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ocelli::rtsp {

// What a MIKEY message (RFC 3830) says of SRTP.
struct Mikey {
  std::string key;                                   // with its salt behind it
  bool short_tags = false;                           // of 32 bits, and not 80
  std::map<std::uint32_t, std::uint32_t> rollovers;  // by SSRC
};

// Empty unless it holds a key in the clear, as RTSP over TLS sends it. GStreamer's reader never returns from
// a payload that it does not know.
std::optional<Mikey> read_mikey(std::string_view bytes);

}  // namespace ocelli::rtsp
