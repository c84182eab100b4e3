#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "pipeline/scene/association.h"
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
  // Every track that lives on after this frame, valid until the next call.
  std::span<const Followed> observe(const FrameReport& frame, const TrackingSettings& settings);
  // Ends every track. Their ids are not used again.
  void clear() { targets_.clear(); }

 private:
  struct Company {
    Region group;
    bool explained = false;
  };

  Company company_of(std::size_t member) const;
  void follow();
  void confirm();
  std::span<const Followed> report(Size picture);

  std::vector<Target> targets_;  // oldest first
  std::int64_t latest_id_ = 0;
  MediaTime offset_{};
  // Of the present frame.
  std::vector<Sighting> sightings_;
  Association association_;
  std::vector<Company> companies_;  // by target
  std::vector<Followed> followed_;
};

}  // namespace ocelli
