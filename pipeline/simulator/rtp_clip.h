#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pipeline/simulator/timeline.h"

namespace ocelli {

// A clip cut into RTP packets once, for every camera. Each access unit's bytes are its packets as they are
// interleaved on an RTSP connection: '$', a channel, two bytes of length, and the packet.
struct RtpClip {
  Timeline timeline;
  std::string description;  // SDP
};

inline constexpr std::size_t interleave_bytes = 4;

// Throws invalid_argument unless the access units are of a known codec and start with a keyframe.
// `length` is as for Timeline.
RtpClip packetize(std::vector<AccessUnit> units, std::optional<MediaTime> length = std::nullopt);

// Calls `visit` with each packet of an access unit, its interleaving included.
template <typename Visit>
void for_each_packet(std::span<std::uint8_t> unit, Visit visit) {
  while (!unit.empty()) {
    const std::size_t size = interleave_bytes + (unit[2] << 8 | unit[3]);
    visit(unit.first(size));
    unit = unit.subspan(size);
  }
}

}  // namespace ocelli
