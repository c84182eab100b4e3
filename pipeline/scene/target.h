#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/scene/clutter.h"
#include "pipeline/scene/find.h"
#include "pipeline/scene/recognition.h"
#include "pipeline/scene/trajectory.h"

namespace ocelli {

// What the tracker believes of one object. It starts as a candidate, and is a track once it has an id.
// Blobs say where it is, except while the detector keeps finding it: then its box is the detector's, and
// blobs only carry that from one look to the next.
class Target {
 public:
  // `step` is the time since the frame before.
  Target(const Region& blob, Appearance appearance, const Region& picture, Seconds step);
  // Of an object that the detector found `age` ago.
  Target(const Find& find, const Region& picture, Seconds age);

  std::int64_t id() const { return id_; }
  Region region() const { return {x_.span(), y_.span()}; }
  double doubt() const { return std::max(x_.doubt(), y_.doubt()); }
  // Where it was first and last seen.
  const Region& first() const { return first_; }
  const Region& last() const { return last_; }
  bool in_sight() const { return in_sight_; }
  // Whether it has been seen lately enough to say where it is.
  bool shown() const;
  // Whether it has shown that it is no poster or parked car. Only then does it raise alarms.
  bool moved() const { return moved_; }
  Seconds age() const { return age_; }  // as a track
  const Recognition& recognition() const { return recognition_; }
  bool is(ObjectClass kind) const { return recognition_.classification().kind == kind; }
  // Whether its box is the detector's.
  bool detected() const;
  bool in_foreground() const { return in_foreground_; }
  // For how long it has kept to one place.
  Seconds rested() const { return rested_; }
  // It has been recognised, keeps still and makes no foreground. Only a look can then move it or end it.
  bool absorbed() const { return absorbed_; }
  bool parked() const { return absorbed_ && is(ObjectClass::vehicle); }

  // Each frame starts with this, and goes on with one of the next two if the object is in sight.
  // Without `between_looks` there is no detector.
  void advance(Seconds step, std::optional<Seconds> between_looks);
  // `piece` says that the blob seems to be part of another target.
  void follow(const Region& blob, double fill, Appearance appearance, bool piece);
  // `explained` says that the blob would look the same without it.
  void follow_in_group(const Region& blob, const Region& group, bool explained);
  // It was a group, and this is what is left of it.
  void shrink_to(const Region& blob);
  // Its blob is part of what the detector has found.
  void eclipse();
  // Something has moved in its box, in this frame, that can be nothing else.
  void stir();

  // This frame is to be looked at. The answer is one of the next three, or nothing.
  void ask();
  // Where it was in that frame, or where it began if that was later.
  Region when_asked() const;
  // `age` is the time since that frame.
  void find(const Find& find, double min_confidence, Seconds age);
  // `hidden` says that something else was in front of it.
  void miss(bool hidden);
  void glimpse() { recognition_.glimpse(); }

  // Whether this target alone accounts for the blob that it shares with a less established one.
  bool explains(const Target& other, const Region& blob) const;
  // Whether a candidate has been seen twice in one shape.
  bool has_lasted() const { return steady_frames_ > 0; }
  // Whether a candidate has moved as an object does, and a patch of light or a bush does not.
  bool has_travelled() const;
  // A track is an object, whatever it looks like later.
  Probation::Verdict verdict(const Clutter& clutter) const;
  // Adds a candidate that flies, or has come to nothing, if it is a bright speck.
  void add_to(Clutter& clutter, bool ended);
  void note_movement() { moved_ = true; }
  // Makes it a track, or with 0 a candidate again.
  void confirm(std::int64_t id) { id_ = id; }
  // What it has covered since the last call, once it has gone further than its own size.
  std::optional<Region> take_way();
  bool ended(Seconds max_unseen) const;

 private:
  // How it stood in the frame that is being looked at.
  struct Asked {
    Trajectory x;
    Trajectory y;
    std::optional<Region> blob;
  };

  bool peeks_out(const Region& blob);
  bool carry(const Region& blob);
  void note_blob(const Region& blob);
  void note_steady();
  void note_sighting();
  void note_rest();
  void note_travel(const Find& find);
  void forget_looks();
  bool resting() const;
  // That it has moved as a whole since it was first seen.
  double distance() const;

  Trajectory x_;
  Trajectory y_;
  Region picture_;
  Region first_;
  Region last_;
  Probation probation_;
  std::int64_t id_ = 0;
  bool in_sight_ = true;
  bool piece_ = false;
  bool on_its_way_ = false;
  int steady_frames_ = 0;  // of a candidate, up to the number that it needs
  Seconds step_{};
  Seconds steady_{};    // in all, for which it was seen alone and in the shape expected
  Seconds unseen_{};    // since it was in sight
  Seconds unproven_{};  // since a blob showed that it exists
  Seconds age_{};
  bool moved_ = false;

  Recognition recognition_;
  std::optional<Seconds> between_looks_;
  std::optional<Asked> asked_;
  std::optional<Region> blob_;  // in this frame, if it has one to itself
  Region margins_;              // from each side of the detector's box to that of the blob, as a shadow makes
  bool in_foreground_ = false;
  bool found_ = false;   // since the latest frame
  bool hidden_ = false;  // at the latest look
  bool eclipsed_ = false;
  int finds_elsewhere_ = 0;  // in a row, away from where it began
  Region anchor_;            // the place that it keeps to
  Seconds rested_{};
  Seconds blobless_{};
  Seconds stirred_{};
  bool absorbed_ = false;
};

}  // namespace ocelli
