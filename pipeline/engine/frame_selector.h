#pragma once

#include "pipeline/engine/frame_timeline.h"

namespace ocelli {

// Picks, from a stream's pictures in display order, those that keep to a rate. A copy of it tells what will
// become of pictures that are still to be decoded. One thread at a time.
class FrameSelector {
 public:
  enum class Fate { skipped, shed, analysed };
  struct Rate {
    double fps = 0;    // 0 asks for every picture
    double share = 1;  // of those asked for; the rest are shed
  };

  // `phase`, from 0 to under 1, sets cameras at a reduced rate apart, so that they do not come in waves.
  explicit FrameSelector(double phase) : credit_(phase) {}

  // Both take a picture onto the timeline. The second is for one that cannot be analysed, and so must not use
  // up the turn of the next.
  Fate advance(MediaTime stream_time, Rate rate);
  void pass(MediaTime stream_time);
  void resume_after(MediaTime pause) { timeline_.resume_after(pause); }

  const FrameTimeline& timeline() const { return timeline_; }

 private:
  bool due(double fps);

  FrameTimeline timeline_;
  MediaTime due_{};
  double credit_;  // towards the next frame at a reduced rate
};

}  // namespace ocelli
