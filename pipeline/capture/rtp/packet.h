#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "vision/time.h"

namespace ocelli::rtp {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t header_bytes = 12;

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
