#include "pipeline/engine/frame_selector.h"

#include <algorithm>

namespace ocelli {

FrameSelector::Fate FrameSelector::advance(MediaTime stream_time, Rate rate) {
  timeline_.advance(stream_time);
  if (!due(rate.fps)) return Fate::skipped;
  credit_ += rate.share;
  if (credit_ < 1) return Fate::shed;
  credit_ -= 1;
  return Fate::analysed;
}

void FrameSelector::pass(MediaTime stream_time) {
  timeline_.advance(stream_time);
  due_ = timeline_.offset();
}

// Whether this rate asks for the latest picture.
bool FrameSelector::due(double fps) {
  const MediaTime offset = timeline_.offset();
  if (fps <= 0) {
    due_ = offset;
    return true;
  }
  const auto interval = std::chrono::round<MediaTime>(Seconds(std::min(1 / fps, 86400.0)));
  // Half a step of grace takes the picture nearest to each due time, however the timestamps jitter.
  const MediaTime grace = timeline_.usual_step() / 2;
  due_ = std::min(due_, offset + interval + grace);  // in case `fps` has been raised
  if (offset + grace < due_) return false;
  due_ = std::max(due_, offset - 2 * grace) + interval;
  return true;
}

}  // namespace ocelli
