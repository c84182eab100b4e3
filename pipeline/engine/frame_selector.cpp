#include "pipeline/engine/frame_selector.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// A live camera that is silent for this long has been reconnected, so a longer step is a jump of its clock.
constexpr MediaTime longest_step = std::chrono::seconds(10);

}  // namespace

MediaTime FrameSelector::step_to(MediaTime stream_time) {
  const MediaTime step = stream_time - std::exchange(stream_time_, stream_time);
  const auto pause = std::exchange(pause_, std::nullopt);
  if (latest_.number == 0) return {};
  if (pause) return std::max(*pause, usual_step_);
  if (step <= MediaTime::zero() || step > longest_step) return usual_step_;
  // Averaged, since dropped frames make single steps long.
  usual_step_ = latest_.number == 1 ? step : (7 * usual_step_ + step) / 8;
  return step;
}

FrameSelector::Choice FrameSelector::next(MediaTime stream_time, double fps) {
  latest_.offset += step_to(stream_time);
  ++latest_.number;
  if (fps <= 0) {
    due_ = latest_.offset;
    latest_.wanted = true;
    return latest_;
  }
  const auto interval = std::chrono::round<MediaTime>(Seconds(std::min(1 / fps, 86400.0)));
  // Half a step of grace takes the picture nearest to each due time, however the timestamps jitter.
  const MediaTime grace = usual_step_ / 2;
  due_ = std::min(due_, latest_.offset + interval + grace);  // in case `fps` has been raised
  latest_.wanted = latest_.offset + grace >= due_;
  if (latest_.wanted) due_ = std::max(due_, latest_.offset - 2 * grace) + interval;
  return latest_;
}

}  // namespace ocelli
