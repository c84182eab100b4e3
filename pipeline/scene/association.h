#pragma once

#include <span>
#include <vector>

#include "pipeline/scene/target.h"

namespace ocelli {

// Decides which blob of a frame shows which target. It keeps only scratch memory between frames.
class Association {
 public:
  static constexpr int none = -1;

  struct Sighting {
    Region region;
    int targets = 0;        // more than one where objects have merged
    bool fragment = false;  // of another sighting, whose region now holds it
  };

  // `targets` have been advanced to the frame, and `sightings` are its blobs, untouched.
  void match(std::span<const Target> targets, std::span<Sighting> sightings);
  // The index of the target's sighting, or `none`.
  int sighting_of(std::size_t target) const { return chosen_[target]; }

 private:
  struct Pair {
    double cost = 0;
    int target = 0;
    int sighting = 0;
  };

  void pair_off(std::span<const Target> targets, std::span<Sighting> sightings);
  void join_merged(std::span<const Target> targets, std::span<Sighting> sightings);
  void gather_fragments(std::span<const Target> targets, std::span<Sighting> sightings);

  std::vector<Pair> pairs_;
  std::vector<int> chosen_;
};

}  // namespace ocelli
