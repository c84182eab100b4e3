#pragma once

#include <optional>
#include <vector>

#include "pipeline/capture/rtsp/packet.h"
#include "vision/time.h"

namespace ocelli::rtsp {

// Our side of a track's RTCP. Some cameras end a session that sends no reports. One thread at a time.
class Rtcp {
 public:
  explicit Rtcp(std::uint32_t own_ssrc) : own_ssrc_(own_ssrc) {}

  // An RTP packet of the video.
  void count(Packet packet);
  // True if the sender says goodbye in it.
  bool hear(Packet compound, Instant now);

  // A receiver report, with our name (RFC 3550, section 6.4.2).
  std::vector<std::uint8_t> report(Instant now);
  // The same, and both ways to ask for a keyframe: PLI (RFC 4585) and FIR (RFC 5104).
  std::vector<std::uint8_t> keyframe_request(Instant now);

 private:
  struct Sender {
    std::uint32_t ssrc = 0;
    std::uint32_t highest = 0;  // a sequence number, with its wraps above it
    std::uint32_t lost = 0;
    std::uint32_t reported_highest = 0;
    std::uint32_t reported_lost = 0;
  };

  const std::uint32_t own_ssrc_;
  std::optional<Sender> sender_;
  std::uint32_t last_report_ = 0;  // the middle of the NTP time in the sender's
  Instant last_report_at_;
  std::uint8_t requests_ = 0;
};

}  // namespace ocelli::rtsp
