#pragma once

#include <vector>

#include "vision/object_class.h"
#include "vision/time.h"

namespace ocelli {

// What the detector's looks at one object have come to: its class by their vote, and when they last found it.
class Recognition {
 public:
  void advance(Seconds step);
  // A look has one of these three results. A detection below `min_confidence` has no vote.
  void find(const Classification& seen, double min_confidence);
  void miss();
  // It was in the look, but too small, cut or hidden for that to say anything.
  void glimpse();

  const Classification& classification() const { return winner_; }
  bool recognised() const { return winner_.kind != ObjectClass::unknown; }
  // Signs, bins and mannequins pass for people at times, but seldom reach the first of these, or the second.
  bool likely() const { return winner_.confidence >= 0.6F; }
  bool sure() const { return winner_.confidence >= 0.7F; }
  int looks() const { return looks_; }
  int votes() const { return votes_; }
  // Whether it has been seen well enough, often enough, for the want of a class to mean something.
  bool examined() const { return clear_looks_ >= 2; }
  // Since it was last found.
  int misses() const { return misses_; }
  Seconds since_found() const { return since_found_; }
  Seconds since_looked() const { return since_looked_; }

 private:
  // For one label. Both figures fade with each later vote.
  struct Counted {
    Classification of;
    float confidence = 0;  // summed
    float votes = 0;
  };

  void elect();

  std::vector<Counted> tallies_;
  Classification winner_;
  int looks_ = 0;
  int clear_looks_ = 0;
  int votes_ = 0;
  int misses_ = 0;
  Seconds since_found_{};
  Seconds since_looked_{};
};

}  // namespace ocelli
