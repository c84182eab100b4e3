#include "pipeline/scene/view/pan_detector.h"

#include <algorithm>
#include <utility>

namespace ocelli::view {
namespace {

using namespace std::chrono_literals;

// The resting view is once or twice this old, so that a slow pan adds up to half a cell.
constexpr MediaTime between_glances = 2s;
// A vehicle takes longer than this to fill the picture.
constexpr MediaTime sudden = 600ms;
// Longer than a mast swings to one side.
constexpr MediaTime longest_swing = 1390ms;
// For which a fast pan may show nothing twice. Any longer, and a crowd or a downpour hides the view.
constexpr MediaTime longest_sweep = 3s;
constexpr MediaTime settling = 990ms;
// A movement that pauses for less than this is reported once.
constexpr MediaTime pause = 5s;
// While it shakes, a displacement raises no doubt unless it is this many times its widest swing.
constexpr MediaTime shake_memory = 1min;
constexpr double swing_margin = 1.5;

}  // namespace

PanDetector::Change PanDetector::observe(const CoarsePicture& coarse, MediaTime time) {
  const Glance now{coarse.luma, coarse.colour, time};
  Change change;
  if (!std::exchange(started_, true)) {
    rest(now);
  } else if (state_ == State::resting) {
    watch(now);
  } else {
    change = follow(now);
  }
  previous_ = now;
  return change;
}

void PanDetector::rest(const Glance& now) {
  state_ = State::resting;
  older_ = newer_ = now;
}

void PanDetector::watch(const Glance& now) {
  const Flow flow = flow_between(older_, now);
  const bool still = std::exchange(was_still_, flow.still);
  const bool shakes = now.time < shaking_until_ && flow.moved() && flow.distance < swing_margin * swing_;
  cut_ = still && flow.gone && !shakes && now.time - previous_.time < sudden &&
         flow_between(previous_, now).gone;
  if (cut_ || (flow.moved() && !shakes)) {
    state_ = State::doubtful;
    doubted_ = followed_at_ = now.time;
    latest_move_ = flow;
    furthest_ = flow.distance;
    obscured_ = !flow.moved();
  } else if (now.time - newer_.time >= between_glances) {
    older_ = std::exchange(newer_, now);
  }
}

PanDetector::Change PanDetector::follow(const Glance& now) {
  const bool doubtful = state_ == State::doubtful;
  const Flow step = flow_between(previous_, now);
  const bool turned = step.reverses(latest_move_);
  if (step.moved()) latest_move_ = step;
  if (step.moved() || !step.gone) followed_at_ = now.time;
  obscured_ = obscured_ || followed_at_ != now.time;
  cut_ = cut_ && !step.gone;
  if (!doubtful && !turned && now.time - older_.time < settling) return {};

  const Flow flow = flow_between(older_, now);
  const bool undecided = doubtful && now.time - doubted_ > longest_swing + longest_sweep;
  if (turned || !flow.gone || undecided || now.time - followed_at_ > longest_sweep) {
    if (doubtful) {
      swing_ = std::max(now.time < shaking_until_ ? swing_ : 0, furthest_);
      shaking_until_ = now.time + shake_memory;
    } else {
      quiet_until_ = now.time + pause;
    }
    rest(now);
    return {.settled = !doubtful};
  }
  furthest_ = std::max(furthest_, flow.distance);
  if (doubtful && (now.time - doubted_ < longest_swing || (obscured_ && !step.still))) return {};
  state_ = State::moving;
  older_ = now;
  // A cut from one view to another is for the tamper detector to report.
  return {.began = doubtful && !cut_ && doubted_ >= quiet_until_};
}

}  // namespace ocelli::view
