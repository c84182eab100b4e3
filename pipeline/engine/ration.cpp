#include "pipeline/engine/ration.h"

#include <algorithm>

namespace ocelli {
namespace {

// Rates go down in steps of one in this many.
constexpr int share_steps = 64;

Appetite slowed(Appetite appetite, double share) {
  if (appetite.per_analysed > 0 && appetite.wanted_fps > least_fps && !appetite.grant.keyframes_only) {
    appetite.grant.share = std::min(appetite.grant.share, std::max(share, least_fps / appetite.wanted_fps));
  }
  return appetite;
}

Appetite at_keyframes(Appetite appetite) {
  if (appetite.per_decoded > 0 && appetite.fps > least_fps) appetite.grant = {.keyframes_only = true};
  return appetite;
}

// The highest share that saves `excess`, or else 0.
double share_that_saves(std::span<const Appetite> equals, double excess) {
  for (int step = share_steps - 1; step > 0; --step) {
    const double share = static_cast<double>(step) / share_steps;
    double saved = 0;
    for (const Appetite& appetite : equals) saved += appetite.cost() - slowed(appetite, share).cost();
    if (saved >= excess) return share;
  }
  return 0;
}

}  // namespace

double Appetite::cost() const {
  if (!grant.keyframes_only) return per_decoded * fps + per_analysed * wanted_fps * grant.share;
  return per_decoded * std::min(fps, least_fps) + per_analysed * std::min(wanted_fps, least_fps);
}

double total_cost(std::span<const Appetite> appetites) {
  double total = 0;
  for (const Appetite& appetite : appetites) total += appetite.cost();
  return total;
}

std::optional<int> ration(std::span<Appetite> appetites, double allowance, int ceiling, Resource cause) {
  // The margin is for rounding, where the allowance is exactly what some grants cost.
  double excess = total_cost(appetites) - allowance * (1 + 1e-9);
  std::optional<int> highest;
  const auto lower = [&](Appetite& appetite, const Appetite& to) {
    if (to.cost() >= appetite.cost()) return;
    excess -= appetite.cost() - to.cost();
    appetite = to;
    appetite.grant.cause = cause;
    highest = appetite.priority;
  };
  while (excess > 0 && !appetites.empty() && appetites.front().priority <= ceiling) {
    const std::span<Appetite> equals(
        appetites.begin(),
        std::ranges::upper_bound(appetites, appetites.front().priority, {}, &Appetite::priority));
    const double share = share_that_saves(equals, excess);
    for (Appetite& appetite : equals) lower(appetite, slowed(appetite, share));
    for (Appetite& appetite : equals) {
      if (excess > 0) lower(appetite, at_keyframes(appetite));
    }
    appetites = appetites.subspan(equals.size());
  }
  return highest;
}

}  // namespace ocelli
