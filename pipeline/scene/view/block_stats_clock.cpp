#include "pipeline/scene/view/block_stats_clock.h"

#include <utility>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// Shorter than motion has to last by default, so that a change of light is known before it can start any.
constexpr MediaTime slot = 200ms;
// Frames that fall on the start of a slot must not be thrown into the one before by rounding.
constexpr MediaTime tolerance = 10ms;
constexpr MediaTime between_keyframes = 900ms;

}  // namespace

void BlockStatsClock::received(MediaTime stream_time, bool keyframe) {
  only_keyframes_ = std::exchange(after_keyframe_, keyframe) && keyframe;
  // Decoding may lag by several keyframes, and the stream's time may jump back.
  if (keyframe && (!awaited_ || stream_time < *awaited_)) awaited_ = stream_time;
}

SampleKind BlockStatsClock::next(MediaTime stream_time, MediaTime offset) {
  const std::int64_t now = (offset + tolerance) / slot;
  const bool due = std::exchange(slot_, now) != now;
  if (awaited_ && stream_time >= *awaited_) {
    awaited_.reset();
    if (!keyframe_sampled_ || offset - *keyframe_sampled_ >= between_keyframes) {
      keyframe_sampled_ = offset;
      return only_keyframes_ ? SampleKind::only_keyframes : SampleKind::keyframe;
    }
  }
  return due ? SampleKind::periodic : SampleKind::none;
}

}  // namespace ocelli
