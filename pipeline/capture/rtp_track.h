#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/capture/live_graph.h"

namespace ocelli {

// Turns one RTP track's packets, which come in order, into access units with the camera's own times. One
// thread at a time.
class RtpTrack {
 public:
  // Whether a track's description is of a known codec.
  static bool takes(const GstCaps* description);

  // Throws `unsupported` for a missing GStreamer element.
  RtpTrack(LiveGraph& live, const GstCaps* description);

  // False once the packets cannot be used.
  bool push(gst::Owner<GstBuffer> packet);

 private:
  gst::Inlet inlet_;
  int payload_type_ = 0;
  std::optional<std::uint32_t> timestamp_;
  // Counts on where timestamps wrap, and starts high, since GStreamer's times cannot be negative.
  std::int64_t ticks_ = std::int64_t{1} << 40;
};

}  // namespace ocelli
