#include "pipeline/capture/rtsp/mikey.h"

#include <utility>

#include "pipeline/capture/rtsp/packet.h"

namespace ocelli::rtsp {
namespace {

enum Payload : std::uint8_t {
  key_transport = 1,
  timestamp = 5,
  identity = 6,
  policy = 10,
  nonce = 11,
  extension = 21
};

// Past the end, these take nothing and give 0.
std::string_view take(std::string_view& bytes, std::size_t size) {
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

std::uint32_t take_number(std::string_view& bytes, std::size_t size) {
  return rtp::number_in(as_packet(take(bytes, size)));
}

std::string_view take_counted(std::string_view& bytes, std::size_t size_of_count) {
  const std::size_t size = take_number(bytes, size_of_count);
  return take(bytes, size);
}

bool has_short_tags(std::string_view parameters) {
  constexpr unsigned tag_length = 11;
  constexpr unsigned authentication_key_length = 3;  // where GStreamer writes the tag's
  while (!parameters.empty()) {
    const unsigned type = take_number(parameters, 1);
    const std::string_view value = take_counted(parameters, 1);
    if ((type == tag_length || type == authentication_key_length) && value == "\4") return true;
  }
  return false;
}

std::string first_key_in(std::string_view transport) {
  const bool encrypted = take_number(transport, 1) != 0;
  std::string_view keys = take_counted(transport, 2);
  const bool salt_is_apart = (take_number(keys, 2) & 0x10) != 0;
  std::string key(take_counted(keys, 2));
  if (salt_is_apart) key += take_counted(keys, 2);
  return encrypted ? "" : key;
}

}  // namespace

std::optional<Mikey> read_mikey(std::string_view bytes) {
  Mikey mikey;
  take(bytes, 2);
  unsigned next = take_number(bytes, 1);
  take(bytes, 5);
  const unsigned streams = take_number(bytes, 1);
  take(bytes, 1);
  for (unsigned i = 0; i < streams; ++i) {
    take(bytes, 1);
    const std::uint32_t ssrc = take_number(bytes, 4);
    mikey.rollovers[ssrc] = take_number(bytes, 4);
  }
  // The key comes last.
  while (!bytes.empty()) {
    switch (std::exchange(next, take_number(bytes, 1))) {
      case timestamp:
        take(bytes, take_number(bytes, 1) == 2 ? 4 : 8);  // a counter, or a time
        break;
      case nonce:
        take_counted(bytes, 1);
        break;
      case identity:
      case extension:
        take(bytes, 1);
        take_counted(bytes, 2);
        break;
      case policy:
        take(bytes, 2);
        mikey.short_tags = has_short_tags(take_counted(bytes, 2));
        break;
      case key_transport:
        mikey.key = first_key_in(bytes);
        return mikey.key.empty() ? std::nullopt : std::optional(std::move(mikey));
      default:
        return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace ocelli::rtsp
