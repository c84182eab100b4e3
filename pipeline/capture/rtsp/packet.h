#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// What a session reads of RTP and RTCP packets (RFC 3550). The rest is RtpTrack's.
namespace ocelli::rtsp {

using Packet = std::span<const std::uint8_t>;

inline constexpr std::size_t rtp_header_bytes = 12;
inline constexpr std::size_t rtcp_header_bytes = 8;

inline Packet as_packet(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

inline std::uint16_t read16(Packet packet, std::size_t at) {
  return static_cast<std::uint16_t>(packet[at] << 8 | packet[at + 1]);
}

inline std::uint32_t read32(Packet packet, std::size_t at) {
  return std::uint32_t{read16(packet, at)} << 16 | read16(packet, at + 2);
}

constexpr bool is_version_2(std::uint8_t first_byte) {
  return first_byte >> 6 == 2;
}

// By its type (RFC 5761, section 4), since cameras send each kind on the other's channel.
inline bool is_rtcp(Packet packet) {
  return packet.size() >= rtcp_header_bytes && is_version_2(packet[0]) && packet[1] >= 200 &&
         packet[1] <= 210;
}

inline bool is_rtp(Packet packet) {
  return packet.size() >= rtp_header_bytes && is_version_2(packet[0]) && !is_rtcp(packet);
}

// These are for RTP.
inline int payload_type_of(Packet packet) {
  return packet[1] & 0x7F;
}

inline std::uint16_t sequence_of(Packet packet) {
  return read16(packet, 2);
}

inline std::uint32_t ssrc_of(Packet packet) {
  return read32(packet, 8);
}

}  // namespace ocelli::rtsp
