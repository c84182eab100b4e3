#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "vision/time.h"

namespace ocelli::rtp {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t header_bytes = 12;
inline constexpr int first_dynamic_type = 96;
// In sequence numbers. A longer step is a sender that has started again (RFC 3550, appendix A.1).
inline constexpr int max_dropout = 3000;
inline constexpr int max_misorder = 100;

// These two are of a packet's first and second byte. The second tells RTCP from RTP (RFC 5761, section 4).
constexpr bool is_version_2(std::uint8_t first_byte) {
  return first_byte >> 6 == 2;
}

constexpr bool is_rtcp_type(std::uint8_t second_byte) {
  return second_byte >= 192 && second_byte <= 223;
}

// A view of an RTP packet.
struct Packet {
  int type = 0;
  bool marker = false;
  std::uint16_t sequence = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t ssrc = 0;
  int extension_profile = 0;
  Bytes extension;
  Bytes payload;  // without padding; it may be empty
  Instant arrival;

  // Its place in the stream, as a SenderFollower finds it.
  MediaTime time{};
  int missing = 0;         // sequence numbers that were skipped just before it
  bool restarted = false;  // its numbers have no relation to those before
};

// Empty for what is not RTP, such as RTCP.
std::optional<Packet> read_packet(Bytes bytes, Instant arrival);

// Of at most 4 bytes, the most significant first.
constexpr std::uint32_t number_in(Bytes bytes) {
  std::uint32_t number = 0;
  for (const std::uint8_t byte : bytes) number = number << 8 | byte;
  return number;
}

}  // namespace ocelli::rtp
