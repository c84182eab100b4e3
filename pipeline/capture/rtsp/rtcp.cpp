#include "pipeline/capture/rtsp/rtcp.h"

#include <algorithm>
#include <utility>

namespace ocelli::rtsp {
namespace {

enum PacketType : std::uint8_t {
  sender_report = 200,
  receiver_report = 201,
  source_description = 202,
  goodbye = 203,
  payload_feedback = 206
};
constexpr std::uint32_t picture_loss = 1;
constexpr std::uint32_t full_intra_request = 4;
constexpr std::size_t sender_report_bytes = 28;

// `count` is of the items in it, or the kind of feedback.
void append(std::vector<std::uint8_t>& compound, PacketType type, std::uint32_t count,
            std::vector<std::uint32_t> words) {
  const auto size = static_cast<std::uint32_t>(words.size());
  words.insert(words.begin(), (0x80 | count) << 24 | std::uint32_t{type} << 16 | size);
  for (const std::uint32_t word : words) {
    for (const int shift : {24, 16, 8, 0}) compound.push_back(static_cast<std::uint8_t>(word >> shift));
  }
}

}  // namespace

void Rtcp::count(Packet packet) {
  const std::uint16_t sequence = sequence_of(packet);
  if (!sender_ || sender_->ssrc != ssrc_of(packet)) {
    sender_ = {.ssrc = ssrc_of(packet), .highest = sequence, .reported_highest = sequence};
  }
  const int step = static_cast<std::int16_t>(sequence - sender_->highest);
  if (step <= 0) return;
  sender_->highest += step;
  sender_->lost += step - 1;
}

bool Rtcp::hear(Packet compound, Instant now) {
  while (is_rtcp(compound)) {
    if (compound[1] == goodbye) return true;
    if (compound[1] == sender_report && compound.size() >= sender_report_bytes) {
      last_report_ = read32(compound, 10);
      last_report_at_ = now;
    }
    compound = compound.subspan(std::min(compound.size(), 4 * (std::size_t{read16(compound, 2)} + 1)));
  }
  return false;
}

std::vector<std::uint8_t> Rtcp::report(Instant now) {
  std::vector<std::uint8_t> compound;
  if (sender_) {
    Sender& sender = *sender_;
    const std::uint64_t expected = sender.highest - std::exchange(sender.reported_highest, sender.highest);
    const std::uint64_t lost = sender.lost - std::exchange(sender.reported_lost, sender.lost);
    const auto fraction = static_cast<std::uint32_t>(expected == 0 ? 0 : 256 * lost / expected);
    using Delay = std::chrono::duration<std::int64_t, std::ratio<1, 65536>>;
    const auto delay = last_report_ == 0 ? Delay{} : std::chrono::floor<Delay>(now - last_report_at_);
    constexpr std::uint32_t jitter = 0;  // arrivals are timed in batches, so it is not known
    append(compound, receiver_report, 1,
           {own_ssrc_, sender.ssrc, fraction << 24 | std::min(sender.lost, 0x7FFFFFU), sender.highest, jitter,
            last_report_, static_cast<std::uint32_t>(delay.count())});
  } else {
    append(compound, receiver_report, 0, {own_ssrc_});
  }
  const Packet name = as_packet("\1\6ocelli");  // CNAME, and its length
  append(compound, source_description, 1, {own_ssrc_, read32(name, 0), read32(name, 4), 0});
  return compound;
}

std::vector<std::uint8_t> Rtcp::keyframe_request(Instant now) {
  std::vector<std::uint8_t> compound = report(now);
  if (!sender_) return compound;
  append(compound, payload_feedback, picture_loss, {own_ssrc_, sender_->ssrc});
  append(compound, payload_feedback, full_intra_request,
         {own_ssrc_, 0, sender_->ssrc, std::uint32_t{++requests_} << 24});
  return compound;
}

}  // namespace ocelli::rtsp
