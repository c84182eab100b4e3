#pragma once

#include <optional>
#include <span>

#include "pipeline/resources/resource.h"

namespace ocelli {

// No camera is slowed to less than this, and of keyframes no more than this are decoded.
inline constexpr double least_fps = 1;

// What a camera may have. The default is everything.
struct Grant {
  double share = 1;  // of the frames that its settings ask for
  bool keyframes_only = false;
  std::optional<Resource> cause;  // set if it is shed

  bool operator==(const Grant&) const = default;
};

// A camera's use of one resource, in any unit.
struct Appetite {
  int priority = 0;
  double fps = 0;
  double wanted_fps = 0;
  double per_decoded = 0;
  double per_analysed = 0;
  Grant grant;

  // For a second, under its grant.
  double cost() const;
};

double total_cost(std::span<const Appetite> appetites);

// Lowers grants until the appetites cost at most `allowance`, or nothing is left to take from those of
// priority `ceiling` and below. A priority gives all it can before the next is touched: first the same share
// of each camera's rate, then whole cameras go to keyframes, in the order given. Nothing is taken that saves
// nothing. `appetites` are ordered by rising priority. Returns the highest priority that gave something.
std::optional<int> ration(std::span<Appetite> appetites, double allowance, int ceiling, Resource cause);

}  // namespace ocelli
