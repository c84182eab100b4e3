#pragma once

#include "pipeline/scene/region.h"
#include "pipeline/scene/view/appearance.h"
#include "vision/time.h"

namespace ocelli {

// Whether the blob is small enough to be a drop, a flake or an insect.
bool is_speck(const Region& blob, const Region& picture);

// What one camera has lately seen of bright specks that were no objects: rain, snow, dust and insects.
class Clutter {
 public:
  void advance(Seconds step);
  void add(const Region& speck, double weight);
  // Whether there have been several, and many.
  bool present() const;
  bool dense() const;
  // Whether it is present, and the blob is not much larger than they were.
  bool resembles(const Region& blob) const;

 private:
  double count_ = 0;  // both fade
  double area_ = 0;   // of them all
};

// Tells whether a candidate may be an object, by its appearance and by how it moves. Speeds are in the
// candidate's own sizes, so they hold at any distance: a runner makes about 8 a second, and a flake 50.
class Probation {
 public:
  enum class Verdict { undecided, object, clutter };

  // `step` is the time since the frame before.
  Probation(Appearance appearance, const Region& blob, Seconds step);

  // For each later sighting. `fill` is the share of its box that is foreground.
  void observe(Appearance appearance, const Region& expected, const Region& blob, double fill, Seconds step);
  Verdict verdict(const Region& blob, const Region& picture, const Clutter& clutter) const;
  // What it adds to the clutter since the last call, up to 1 in all: for a candidate that only brightens, and
  // has done what no object does or has ended.
  double take_weight(bool ended);

 private:
  Appearance appearance_;
  bool coarse_;  // the frames are too far apart to follow anything
  bool glowed_;
  bool flew_ = false;
  bool fell_ = false;
  double taken_ = 0;
  Region own_;          // its latest blob that had merged with nothing
  Seconds merged_{};    // since then
  Point velocity_;      // in sizes a second, smoothed
  Seconds followed_{};  // in all
  // The time for which it has been where it was expected, less that for which it has not.
  Seconds steady_{};
  Seconds grounded_{};  // counting only that in which it neither flew nor fell
  Seconds calm_{};      // and only a walking pace
};

}  // namespace ocelli
