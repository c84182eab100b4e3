#include "pipeline/engine/frame_timeline.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// A live camera that is silent for this long has been reconnected, so a longer step is a jump of its clock.
constexpr MediaTime longest_step = std::chrono::seconds(10);

}  // namespace

MediaTime FrameTimeline::step_to(MediaTime stream_time) {
  const MediaTime step = stream_time - std::exchange(stream_time_, stream_time);
  const auto pause = std::exchange(pause_, std::nullopt);
  if (number_ == 0) return {};
  if (pause) return std::max(*pause, usual_step_);
  if (step <= MediaTime::zero() || step > longest_step) return usual_step_;
  // Averaged, since dropped frames make single steps long.
  usual_step_ = number_ == 1 ? step : (7 * usual_step_ + step) / 8;
  return step;
}

void FrameTimeline::advance(MediaTime stream_time) {
  offset_ += step_to(stream_time);
  ++number_;
}

}  // namespace ocelli
