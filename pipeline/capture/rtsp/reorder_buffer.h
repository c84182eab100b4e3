#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "pipeline/capture/rtsp/packet.h"
#include "vision/time.h"

namespace ocelli::rtsp {

// Puts the RTP packets that UDP delivers back in order. One that comes in order is never held or copied, and
// one that comes too late is passed on as it is. One thread at a time.
class ReorderBuffer {
 public:
  // How long a missing packet is waited for.
  static constexpr std::chrono::milliseconds patience{100};
  static constexpr std::size_t max_held_bytes = 1 << 20;

  using Handler = std::function<void(Packet, Instant arrival)>;

  explicit ReorderBuffer(Handler on_packet) : on_packet_(std::move(on_packet)) {}

  void push(Packet packet, Instant arrival);
  // Gives up the packets that have been missing for too long.
  void expire(Instant now);

 private:
  struct Held {
    std::vector<std::uint8_t> bytes;
    Instant arrival;
  };

  // The first that is held, and those that follow it without a gap.
  void release();

  const Handler on_packet_;
  std::optional<std::uint32_t> ssrc_;
  std::int64_t next_ = 0;  // a sequence number that does not wrap
  std::map<std::int64_t, Held> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace ocelli::rtsp
