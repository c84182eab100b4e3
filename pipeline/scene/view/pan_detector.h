#pragma once

#include "pipeline/scene/view/flow.h"
#include "vision/time.h"

namespace ocelli::view {

// Notices that a camera pans, tilts or zooms: all parts of its picture leave their places together, and do
// not swing back as they do when it shakes. One thread at a time.
class PanDetector {
 public:
  enum class State {
    resting,
    doubtful,  // the picture has left its place, and may yet swing back
    moving
  };
  struct Change {
    bool began = false;    // a movement that is worth an event
    bool settled = false;  // the background is that of another view
  };

  // For every frame with block statistics.
  Change observe(const CoarsePicture& coarse, MediaTime time);
  State state() const { return state_; }

 private:
  void rest(const Glance& now);
  void watch(const Glance& now);
  Change follow(const Glance& now);

  State state_ = State::resting;
  bool started_ = false;
  Glance older_{};  // the resting view, or while it moves the view at the latest check
  Glance newer_{};
  Glance previous_{};
  bool was_still_ = false;  // the previous glance showed the resting view
  // Since the doubt began. A step leads from one glance to the next.
  MediaTime doubted_{};
  Flow latest_move_;
  double furthest_ = 0;      // in cells
  bool cut_ = false;         // it has moved in a single step
  bool obscured_ = false;    // a step could not be followed
  MediaTime followed_at_{};  // when the latest could
  MediaTime quiet_until_{};
  double swing_ = 0;  // in cells
  MediaTime shaking_until_{};
};

}  // namespace ocelli::view
