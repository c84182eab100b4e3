#pragma once

#include <cstdint>
#include <optional>

#include "vision/time.h"

namespace ocelli {

// Numbers a stream's pictures, puts them on a timeline that never jumps, and picks those that `fps` asks for.
class FrameSelector {
 public:
  struct Choice {
    std::int64_t number = 0;  // from 1
    MediaTime offset{};
    bool wanted = true;
  };

  // Pictures come in display order. `fps` of 0 wants them all.
  Choice next(MediaTime stream_time, double fps);
  // The next picture is the first of a new connection, made this long after the last picture.
  void resume_after(MediaTime pause) { pause_ = pause; }

 private:
  MediaTime step_to(MediaTime stream_time);

  Choice latest_;
  MediaTime stream_time_{};
  MediaTime usual_step_ = std::chrono::milliseconds(40);
  std::optional<MediaTime> pause_;
  MediaTime due_{};
};

}  // namespace ocelli
