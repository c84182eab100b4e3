#pragma once

#include <optional>
#include <string>

#include "pipeline/scene/event.h"
#include "pipeline/scene/followed.h"
#include "pipeline/scene/frame_report.h"
#include "vision/settings.h"

namespace ocelli {

// Debounces one camera's blobs into motion events, on media time. One thread at a time.
class MotionDetector {
 public:
  explicit MotionDetector(std::string camera) : latest_{.camera = std::move(camera)} {}

  // The tracks of the frame that is observed next, for the events to name.
  void note(std::span<const Followed> tracks);
  // `after_shed` says that frames before this one were shed, so that nothing is known of the time between.
  // While `held`, no event starts, though its time runs.
  std::optional<Event> observe(const FrameReport& frame, const MotionSettings& settings, bool after_shed,
                               bool held = false);
  // A model starts with the frame at this offset.
  void restart(MediaTime offset);
  // The frames have stopped: ends an open event with this reason.
  std::optional<Event> interrupt(const std::string& reason);

  bool open() const { return episode_ && episode_->announced; }

 private:
  struct Episode {
    MediaTime first{};
    MediaTime last{};
    Box extent;
    bool announced = false;
    bool in_sight = true;  // in the latest frame
    ByClass<Track> surest;
  };

  void keep_surest();
  Event event(EventType type) const;

  std::optional<Episode> episode_;
  std::vector<Track> in_view_;
  MediaTime young_until_{};
  Event latest_;  // where and when the latest frame was
};

}  // namespace ocelli
