#pragma once

#include <algorithm>
#include <optional>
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
  // Once it has gone further than leaves sway: what it covers now, and the first time all that it has passed.
  std::optional<Box> way;
  bool in_sight = true;  // in this frame
  bool shown = true;     // false once it has been out of sight for too long to say where it is
};

inline bool holds(std::span<const Followed> tracks, std::int64_t id) {
  return std::ranges::any_of(tracks, [id](const Followed& each) { return each.track.id == id; });
}

// Follows one camera's blobs from frame to frame, on media time. One thread at a time.
class Tracker {
 public:
  // Takes an appearance for each of the frame's blobs, and erases those that are clutter. Returns every track
  // that lives on after this frame, valid until the next call.
  std::span<const Followed> observe(FrameReport& frame, std::span<const Appearance> appearances,
                                    const TrackingSettings& settings);
  // Whether any blob of that frame is known to be no clutter.
  bool sees_object() const { return std::ranges::count(verdicts_, Probation::Verdict::object) > 0; }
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
  void judge_sightings();
  void erase_clutter(std::vector<Blob>& blobs);
  std::span<const Followed> report(Size picture);

  std::vector<Target> targets_;  // oldest first
  std::int64_t latest_id_ = 0;
  MediaTime offset_{};
  Clutter clutter_;
  MediaTime wary_until_{};  // until then, an undecided candidate is taken for clutter
  // Of the present frame.
  std::vector<Sighting> sightings_;
  Association association_;
  std::vector<Probation::Verdict> verdicts_;  // by sighting
  std::vector<Company> companies_;            // by target
  std::vector<Followed> followed_;
};

}  // namespace ocelli
