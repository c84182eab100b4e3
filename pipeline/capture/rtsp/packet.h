#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pipeline/capture/rtp/packet.h"

// What a session reads of RTP and RTCP packets (RFC 3550). The rest is RtpTrack's.
namespace ocelli::rtsp {

using Packet = rtp::Bytes;

inline constexpr std::size_t rtcp_header_bytes = 8;

inline Packet as_packet(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

inline std::uint16_t read16(Packet packet, std::size_t at) {
  return static_cast<std::uint16_t>(rtp::number_in(packet.subspan(at, 2)));
}

inline std::uint32_t read32(Packet packet, std::size_t at) {
  return rtp::number_in(packet.subspan(at, 4));
}

// By its type, since cameras send each kind on the other's channel.
inline bool is_rtcp(Packet packet) {
  return packet.size() >= rtcp_header_bytes && rtp::is_version_2(packet[0]) && rtp::is_rtcp_type(packet[1]);
}

inline bool is_rtp(Packet packet) {
  return packet.size() >= rtp::header_bytes && rtp::is_version_2(packet[0]) && !is_rtcp(packet);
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
