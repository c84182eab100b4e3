#pragma once

#include <span>
#include <vector>

#include "pipeline/scene/target.h"

namespace ocelli {

inline constexpr int no_index = -1;

// A blob, and what it has been found to show.
struct Sighting {
  Region blob;
  double fill = 1;  // the share of its box that is foreground
  Appearance appearance = Appearance::unknown;
  Region whole = blob;      // with the blobs that are pieces of the same object
  int targets = 0;          // more than one where objects have merged
  int piece_of = no_index;  // the target of which it seems to be a piece
};

// Decides which blob of a frame shows which target. It keeps only scratch memory between frames.
class Association {
 public:
  // `targets` have been advanced to the frame, and `sightings` are as the frame gave them.
  void match(std::span<const Target> targets, std::span<Sighting> sightings);
  // For each target, the index of its sighting or `no_index`.
  std::span<const int> chosen() const { return chosen_; }

 private:
  struct Pair {
    double cost = 0;
    int target = 0;
    int sighting = 0;

    auto operator<=>(const Pair&) const = default;
  };

  void pair_off(std::span<const Target> targets, std::span<Sighting> sightings);
  void join_groups(std::span<const Target> targets, std::span<Sighting> sightings);
  void gather_pieces(std::span<const Target> targets, std::span<Sighting> sightings) const;

  std::vector<Pair> pairs_;
  std::vector<int> chosen_;
};

}  // namespace ocelli
