#pragma once

#include <optional>

#include "pipeline/engine/camera_load.h"
#include "pipeline/engine/frame_info.h"
#include "pipeline/engine/real_time.h"

namespace ocelli {

// Counts what becomes of one camera's frames: since it was added for its status, over the latest window for
// the verdict on real time, and since the latest reading for the load shedder. One thread at a time.
class CameraStatistics {
 public:
  CameraStatistics(std::chrono::seconds window, Seconds latency_budget);

  void end_connection();

  void received(const AccessUnit& unit);
  void offered_for_decoding() { ++load_.decode.offered; }
  void spared_decoding() { --load_.decode.offered; }
  // It `waited` for its decoder, which then `took` this long. The route is `none` if it opened the decoder.
  void decoded(Seconds waited, Seconds took, DecodeRoute route);
  void offered_for_analysis() { ++load_.analysis.offered; }
  // A frame that is not `current` belongs to an earlier connection, and so not to the window.
  void analysed(const FrameInfo& frame, bool current);
  void skipped() { ++frames_.skipped; }
  void shed();
  void dropped(DropReason reason);

  const FrameCounters& frames() const { return frames_; }
  // Of the latest keyframe, with what has been measured up to now.
  std::optional<StreamInfo> stream() const;
  StreamInfo stream_of(const AccessUnit& keyframe) const;
  const std::shared_ptr<const StreamFormat>& format() const { return format_; }
  bool seen_b_frames() const { return structure_.b_frames; }
  double disposable_share() const { return structure_.disposable_share; }
  double stream_fps() const { return stream_ ? stream_->fps : 0; }
  Seconds keyframe_interval() const { return keyframe_interval_; }
  WindowSummary window() const;
  // Its rate, and how its frames fared since the last call.
  CameraLoad take_load();

 private:
  // What the stream has shown in its present format.
  struct Structure {
    int units = 0;  // up to a limit
    bool b_frames = false;
    double disposable_share = 0;
    bool gradual = false;
  };

  StreamInfo as_measured(StreamInfo stream) const;

  const Seconds longest_prompt_wait_;
  FrameCounters frames_;
  RealTimeWindow window_;
  CameraLoad load_;
  std::optional<StreamInfo> stream_;  // as of the latest keyframe
  std::shared_ptr<const StreamFormat> format_;
  Structure structure_;
  MediaTime latest_time_{};
  std::optional<MediaTime> keyframe_time_;
  Seconds keyframe_interval_{};
};

}  // namespace ocelli
