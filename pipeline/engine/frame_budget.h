#pragma once

#include <optional>
#include <span>

#include "pipeline/resources/resource.h"

namespace ocelli {

// No camera is slowed to less than this, and of keyframes no more than this are decoded.
inline constexpr double least_fps = 1;
// At keyframes only, a stream that refreshes its picture gradually has at most this share of it decoded.
inline constexpr double refreshing_share = 0.25;

// How many of its frames a camera may have decoded and analysed. The default is all.
struct FrameBudget {
  double share = 1;  // of the frames that its settings ask for
  bool keyframes_only = false;
  std::optional<Resource> cause;  // set if it is shed
  bool flooding = false;          // it is shed for its own rate, and not for a shortage

  bool operator==(const FrameBudget&) const = default;
};

// A camera's use of one resource, in that resource's measure.
struct CameraDemand {
  int priority = 0;
  double fps = 0;
  double wanted_fps = 0;
  double per_decoded = 0;
  double per_analysed = 0;
  FrameBudget budget;
  double disposable_share = 0;
  bool gradual = false;

  // For a second, under its budget.
  double cost() const;
};

double total_cost(std::span<const CameraDemand> demands);

// Lowers budgets until the demands cost at most `allowance`, or nothing is left to take from those of
// priority `ceiling` and below. A priority gives all it can before the next is touched: first the same share
// of each camera's rate, then whole cameras go to keyframes, in the order given. Nothing is taken that saves
// nothing. `demands` are ordered by rising priority. Returns the highest priority that gave something.
std::optional<int> fit_budgets(std::span<CameraDemand> demands, double allowance, int ceiling,
                               Resource cause);

}  // namespace ocelli
