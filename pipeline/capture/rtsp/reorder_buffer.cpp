#include "pipeline/capture/rtsp/reorder_buffer.h"

#include <algorithm>

namespace ocelli::rtsp {

void ReorderBuffer::push(Packet packet, Instant arrival) {
  int ahead = static_cast<std::int16_t>(sequence_of(packet) - next_);
  if (ssrc_ != ssrc_of(packet) || ahead > rtp::max_dropout || ahead < -rtp::max_misorder) {
    while (!held_.empty()) release();
    ssrc_ = ssrc_of(packet);
    next_ = sequence_of(packet);
    ahead = 0;
  }
  if (ahead <= 0) {
    on_packet_(packet, arrival);
    if (ahead == 0 && held_.contains(++next_)) release();
    return;
  }
  if (held_.try_emplace(next_ + ahead, Held{{packet.begin(), packet.end()}, arrival}).second) {
    held_bytes_ += packet.size();
  }
  while (held_bytes_ > max_held_bytes) release();
}

void ReorderBuffer::expire(Instant now) {
  std::optional<std::int64_t> last_overdue;
  for (const auto& [number, held] : held_) {
    if (now - held.arrival >= patience) last_overdue = number;
  }
  while (last_overdue && next_ <= *last_overdue) release();
}

void ReorderBuffer::release() {
  next_ = held_.begin()->first;
  while (const auto node = held_.extract(next_)) {
    ++next_;
    held_bytes_ -= node.mapped().bytes.size();
    on_packet_(node.mapped().bytes, node.mapped().arrival);
  }
}

}  // namespace ocelli::rtsp
