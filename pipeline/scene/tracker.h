#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "pipeline/scene/association.h"
#include "pipeline/scene/detections.h"
#include "pipeline/scene/followed.h"
#include "pipeline/scene/frame_report.h"
#include "pipeline/scene/look_planner.h"

namespace ocelli {

// Follows one camera's objects from frame to frame, by their blobs and by the detector's finds, on media
// time. One thread at a time.
class Tracker {
 public:
  // Takes an appearance for each of the frame's blobs, and erases those that are clutter. Adds the tracks
  // to the frame. Returns those that live on after it and may raise alarms, valid until the next call.
  std::span<const Followed> observe(FrameReport& frame, std::span<const Appearance> appearances,
                                    bool has_detector);
  // Whether any blob of that frame is known to be no clutter.
  bool sees_object() const { return std::ranges::count(verdicts_, Probation::Verdict::object) > 0; }
  // Ends every track. Their ids are not used again.
  void clear();
  // Ends those that only blobs vouch for.
  void keep_detected();

  // What the detector should see, as of the latest frame.
  std::vector<Subject> subjects() const;
  // That frame is to be looked at.
  void ask(const FrameReport& frame, Size input);
  // False for an answer to anything but the latest request since the tracks were cleared.
  bool answer(const LookAnswer& answer);
  // Those that are shown, as of the latest frame and any answer since.
  std::vector<Track> tracks(Size picture) const;
  const TrackCounts& counts() const { return counts_; }

 private:
  static constexpr std::size_t max_targets = std::size_t{2} * max_blobs;

  struct Company {
    Region group;
    bool explained = false;
  };

  // Of the frame that is being looked at.
  struct Asked {
    std::int64_t frame = 0;
    MediaTime offset{};
    Size source;
    Size input;
    std::shared_ptr<const AnalysisSettings> settings;
    std::vector<Region> blobs;
  };

  Company company_of(std::size_t member) const;
  void follow();
  bool is_part(const Target& target) const;
  void note_stirring();
  void confirm();
  void confirm_recognised(Target& target);
  void note_unfound(Target& target, const LookAnswer& answer, std::span<const Find> finds, Size input) const;
  bool deserves_looks(const Target& target) const;
  Subject subject_of(const Target& target) const;
  bool needs_sweep() const;
  void count(const Target& target, Seconds step);
  void judge_sightings();
  void erase_clutter(std::vector<Blob>& blobs);
  std::span<const Followed> report(FrameReport& frame);

  std::vector<Target> targets_;  // oldest first
  std::int64_t latest_id_ = 0;
  MediaTime offset_{};
  Clutter clutter_;
  MediaTime wary_until_{};  // until then, an undecided candidate is taken for clutter
  MediaTime swept_{};       // when the detector last looked through the clutter
  std::optional<Asked> asked_;
  TrackCounts counts_;
  // Of the present frame.
  Region picture_;
  std::optional<Seconds> between_looks_;  // none without a detector
  std::vector<Sighting> sightings_;
  Association association_;
  std::vector<Probation::Verdict> verdicts_;  // by sighting
  std::vector<Company> companies_;            // by target
  std::vector<Followed> followed_;
};

}  // namespace ocelli
