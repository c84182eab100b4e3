#pragma once

#include <cstdint>
#include <optional>

#include "vision/time.h"

namespace ocelli {

// Numbers a stream's pictures, and puts them on a timeline that never jumps. One thread at a time.
class FrameTimeline {
 public:
  // Pictures come in display order.
  void advance(MediaTime stream_time);
  // The next picture is the first of a new connection, made this long after the last picture.
  void resume_after(MediaTime pause) { pause_ = pause; }

  // Of the latest picture. Numbers start from 1.
  std::int64_t number() const { return number_; }
  MediaTime offset() const { return offset_; }
  MediaTime usual_step() const { return usual_step_; }

 private:
  MediaTime step_to(MediaTime stream_time);

  std::int64_t number_ = 0;
  MediaTime offset_{};
  MediaTime stream_time_{};
  MediaTime usual_step_ = std::chrono::milliseconds(40);
  std::optional<MediaTime> pause_;
};

}  // namespace ocelli
