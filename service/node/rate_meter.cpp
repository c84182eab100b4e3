#include "service/node/rate_meter.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

constexpr Seconds first_burst{0.9};
constexpr Seconds least_span{3.9};
constexpr Seconds settling{15};
constexpr Seconds window{4.9};

}  // namespace

StreamRates RateMeter::between(const Count& from, const Count& to) {
  const auto frames = static_cast<double>(to.frames - from.frames);
  return {frames / Seconds(to.time - from.time).count(),
          frames > 0 ? 8 * static_cast<double>(to.bytes - from.bytes) / frames : 0};
}

std::optional<StreamRates> RateMeter::add(const FrameCounters& frames, Instant now) {
  const Count count{now, frames.received, frames.received_bytes};
  // The counters start again when a camera moves to another device.
  if (const auto& last = newer_ ? newer_ : start_; last && count.frames < last->frames) *this = {};
  if (!began_) began_ = now;
  if (!start_ && now - *began_ >= first_burst) start_ = count;
  if (!start_) return std::nullopt;

  if (now - *began_ >= settling && (!newer_ || now - newer_->time >= window)) {
    const std::optional<Count> middle = std::exchange(newer_, count);
    if (const std::optional<Count> first = std::exchange(older_, middle); first && middle) {
      // A backlog that arrives at once is in only one of the two windows.
      return StreamRates{std::min(between(*first, *middle).fps, between(*middle, count).fps),
                         between(*first, count).bits_per_frame, true};
    }
  }
  if (older_ || now - start_->time < least_span) return std::nullopt;
  return between(*start_, count);
}

}  // namespace ocelli
