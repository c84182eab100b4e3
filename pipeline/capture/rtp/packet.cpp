#include "pipeline/capture/rtp/packet.h"

namespace ocelli::rtp {

std::optional<Packet> read_packet(Bytes bytes, Instant arrival) {
  if (bytes.size() < header_bytes || !is_version_2(bytes[0]) || is_rtcp_type(bytes[1])) return std::nullopt;
  Packet packet{.type = bytes[1] & 0x7F,
                .marker = (bytes[1] & 0x80) != 0,
                .sequence = static_cast<std::uint16_t>(number_in(bytes.subspan(2, 2))),
                .timestamp = number_in(bytes.subspan(4, 4)),
                .ssrc = number_in(bytes.subspan(8, 4)),
                .arrival = arrival};
  std::size_t at = header_bytes + std::size_t{4} * (bytes[0] & 0x0F);
  if ((bytes[0] & 0x10) != 0) {
    if (at + 4 > bytes.size()) return std::nullopt;
    const std::size_t length = std::size_t{4} * number_in(bytes.subspan(at + 2, 2));
    if (at + 4 + length > bytes.size()) return std::nullopt;
    packet.extension_profile = static_cast<int>(number_in(bytes.subspan(at, 2)));
    packet.extension = bytes.subspan(at + 4, length);
    at += 4 + length;
  }
  if (at > bytes.size()) return std::nullopt;
  packet.payload = bytes.subspan(at);
  // A count that cannot be true shows that there is no padding.
  if ((bytes[0] & 0x20) != 0 && bytes.back() <= packet.payload.size()) {
    packet.payload = packet.payload.first(packet.payload.size() - bytes.back());
  }
  return packet;
}

}  // namespace ocelli::rtp
