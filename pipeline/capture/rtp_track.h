#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "pipeline/capture/connection.h"
#include "pipeline/capture/rtp/sender_follower.h"
#include "pipeline/capture/rtp/track_description.h"

namespace ocelli {

// Turns one RTP track's packets, which come in order, into access units with the camera's own times. What
// the packets hold counts for more than what the description says. It has no thread and never blocks. One
// thread at a time.
class RtpTrack {
 public:
  using Delivery = rtp::Delivery;

  // Whether a track is of video that can be played.
  static bool takes(const TrackDescription& track);
  // Why none of a camera's video tracks is taken.
  static Failure refusal(std::span<const TrackDescription> video_tracks);

  // The listener hears of progress until the first access unit, and of at most one failure. Throws
  // `unsupported` unless the track is taken.
  RtpTrack(const TrackDescription& track, Delivery delivery, ConnectionListener& listener);
  ~RtpTrack();

  // Takes a whole packet, which need not outlast the call.
  void push(std::span<const std::uint8_t> packet, Instant arrival);

  // A stream's first pictures are held until the next shows that they were whole. While one is, call quiet()
  // when nothing has come for a few tenths of a second.
  bool holding() const;
  void quiet();

  // The sender's, once there is one.
  std::optional<std::uint32_t> ssrc() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
