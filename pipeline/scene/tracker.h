#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "pipeline/scene/frame_report.h"

namespace ocelli {

// A track as zones and lines see it.
struct Followed {
  Track track;
  // The middle of its box's lower side where it was last seen, and first. Neither is ever a prediction.
  Point foot;
  Point first_foot;
  bool in_sight = true;  // in this frame
  bool shown = true;     // false once it has been out of sight for too long to say where it is
};

inline bool holds(std::span<const Followed> tracks, std::int64_t id) {
  return std::ranges::any_of(tracks, [id](const Followed& each) { return each.track.id == id; });
}

// Follows one camera's blobs from frame to frame, on media time. One thread at a time.
class Tracker {
 public:
  Tracker();
  ~Tracker();

  // Every track that lives on after this frame, valid until the next call.
  std::span<const Followed> observe(const FrameReport& frame, const TrackingSettings& settings);
  // Ends every track. Their ids are not used again.
  void clear();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
