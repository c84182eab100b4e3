#include "pipeline/capture/rtp/sender_follower.h"

#include <algorithm>
#include <utility>

namespace ocelli::rtp {
namespace {

constexpr int usual_clock_rate = 90000;
constexpr int slowest_clock_rate = 1000;
constexpr std::int64_t most_ticks = std::int64_t{1} << 42;  // times stay within 63 bits

}  // namespace

SenderFollower::SenderFollower(Delivery delivery, int clock_rate)
    : delivery_(delivery), clock_rate_(clock_rate >= slowest_clock_rate ? clock_rate : usual_clock_rate) {}

bool SenderFollower::admit(Packet& packet) {
  // A sender that changes its name and counts on is the same.
  const bool next = packet.sequence == static_cast<std::uint16_t>(sequence_ + 1);
  if (!sender_) {
    timestamp_ = packet.timestamp;
    is_repeat(packet);
  } else if (packet.ssrc != sender_->ssrc && (!next || has_rival_)) {
    if (has_rival_ && packet.arrival - sender_->heard < takeover_silence) return false;
    has_rival_ =
        former_ && packet.ssrc == former_->ssrc && packet.arrival - former_->heard < takeover_silence;
    former_ = sender_;
    packet.restarted = true;
  } else if (is_repeat(packet) || !follow_numbers(packet)) {
    return false;
  }
  sender_ = {packet.ssrc, packet.arrival};
  sequence_ = packet.sequence;
  passed_over_ = 0;

  const auto step = static_cast<std::int32_t>(packet.timestamp - std::exchange(timestamp_, packet.timestamp));
  ticks_ = std::clamp<std::int64_t>(ticks_ + step, 0, most_ticks);
  packet.time = MediaTime(ticks_ * MediaTime::period::den / clock_rate_);
  return true;
}

void SenderFollower::pass_over(const Packet& packet) {
  const auto step = static_cast<std::uint16_t>(packet.sequence - sequence_);
  if (step == passed_over_ + 1) ++passed_over_;
}

// Its number alone does not tell, as some senders give several packets the same.
bool SenderFollower::is_repeat(const Packet& packet) {
  const Bytes tail = packet.payload.last(std::min<std::size_t>(packet.payload.size(), 8));
  std::uint64_t fingerprint =  // inverted, as 0 stands for none
      ~(std::uint64_t{packet.timestamp} << 32 | std::uint64_t{packet.sequence} << 16 | packet.payload.size());
  for (const std::uint8_t byte : tail) fingerprint = (fingerprint ^ byte) * 0x100000001B3;
  return std::exchange(fingerprints_.at(packet.sequence % fingerprints_.size()), fingerprint) == fingerprint;
}

bool SenderFollower::follow_numbers(Packet& packet) {
  const int step = static_cast<std::int16_t>(packet.sequence - sequence_);
  counts_by_one_ = counts_by_one_ || step == 1;
  if (delivery_ == Delivery::reliable && !counts_by_one_) return true;  // its numbers mean nothing
  if (step > 0 && step <= max_dropout) {
    packet.missing = std::max(0, step - 1 - passed_over_);
    return true;
  }
  const bool older = static_cast<std::int32_t>(packet.timestamp - timestamp_) <= 0;
  if (delivery_ == Delivery::lossy && step < 0 && step >= -max_misorder && older) return false;
  packet.restarted = true;
  return true;
}

}  // namespace ocelli::rtp
