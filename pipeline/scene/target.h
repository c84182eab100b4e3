#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/scene/clutter.h"
#include "pipeline/scene/trajectory.h"

namespace ocelli {

// What the tracker believes of one object. It starts as a candidate, and is a track once it has an id.
class Target {
 public:
  // `step` is the time since the frame before.
  Target(const Region& blob, Appearance appearance, const Region& picture, Seconds step);

  std::int64_t id() const { return id_; }
  Region region() const { return {x_.span(), y_.span()}; }
  double doubt() const { return std::max(x_.doubt(), y_.doubt()); }
  // Where it was first and last seen.
  const Region& first() const { return first_; }
  const Region& last() const { return last_; }
  bool in_sight() const { return in_sight_; }
  Seconds unseen() const { return unseen_; }

  // Each frame starts with this, and goes on with one of the next two if the object is in sight.
  void advance(Seconds step);
  // `piece` says that the blob seems to be part of another target.
  void follow(const Region& blob, double fill, Appearance appearance, bool piece);
  // `explained` says that the blob would look the same without it.
  void follow_in_group(const Region& blob, const Region& group, bool explained);
  // It was a group, and this is what is left of it.
  void shrink_to(const Region& blob);

  // Whether this target alone accounts for the blob that it shares with a less established one.
  bool explains(const Target& other, const Region& blob) const;
  // Whether a candidate has moved as an object does, and a patch of light or a bush does not.
  bool has_travelled() const;
  // A track is an object, whatever it looks like later.
  Probation::Verdict verdict(const Clutter& clutter) const;
  // Adds a candidate that flies, or has come to nothing, if it is a bright speck.
  void add_to(Clutter& clutter, bool ended);
  void confirm(std::int64_t id) { id_ = id; }
  // What it has covered since the last call, once it has gone further than its own size.
  std::optional<Region> take_way();
  bool ended(Seconds max_unseen) const;

 private:
  void note_sighting();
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
};

}  // namespace ocelli
