#pragma once

#include <array>

#include "pipeline/capture/rtp/packet.h"

namespace ocelli::rtp {

enum class Delivery {
  reliable,  // the network loses and reorders nothing, though the sender may
  lossy,
};

// After this silence, a sender or a payload type gives way to another.
inline constexpr std::chrono::seconds takeover_silence{1};

// Follows one sender's numbers and clock, through their restarts. One thread at a time.
class SenderFollower {
 public:
  SenderFollower(Delivery delivery, int clock_rate);

  // Sets the packet's place in the stream. False for one that is repeated, late or another sender's.
  bool admit(Packet& packet);
  // Notes a packet of another payload type, which may use up one of the sender's numbers.
  void pass_over(const Packet& packet);

  std::optional<std::uint32_t> ssrc() const { return sender_ ? std::optional(sender_->ssrc) : std::nullopt; }

 private:
  struct Sender {
    std::uint32_t ssrc = 0;
    Instant heard;
  };

  bool is_repeat(const Packet& packet);
  bool follow_numbers(Packet& packet);

  const Delivery delivery_;
  const int clock_rate_;

  std::optional<Sender> sender_;
  std::optional<Sender> former_;
  bool has_rival_ = false;  // two send at once

  std::uint16_t sequence_ = 0;
  int passed_over_ = 0;  // since the latest packet
  bool counts_by_one_ = false;
  std::array<std::uint64_t, 64> fingerprints_{};  // of the latest packets, by sequence number

  std::uint32_t timestamp_ = 0;
  // Counts on where timestamps wrap, and starts high, since GStreamer's times cannot be negative.
  std::int64_t ticks_ = std::int64_t{1} << 40;
};

}  // namespace ocelli::rtp
