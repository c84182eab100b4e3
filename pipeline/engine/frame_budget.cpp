#include "pipeline/engine/frame_budget.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Rates go down in steps of one in this many.
constexpr int share_steps = 64;
// With fewer disposable pictures, slowing every camera saves so little decoding that it is better to take a
// few to keyframes.
constexpr double disposable_share_worth_slowing = 0.4;

CameraDemand slowed(CameraDemand demand, double share) {
  const bool saves = demand.per_analysed > 0 || demand.disposable_share >= disposable_share_worth_slowing;
  if (saves && demand.wanted_fps > least_fps && !demand.budget.keyframes_only) {
    demand.budget.share = std::min(demand.budget.share, std::max(share, least_fps / demand.wanted_fps));
  }
  return demand;
}

CameraDemand at_keyframes(CameraDemand demand) {
  if (demand.per_decoded > 0 && demand.fps > least_fps) demand.budget = {.keyframes_only = true};
  return demand;
}

// The highest share that saves `excess`, or else 0.
double share_that_saves(std::span<const CameraDemand> equals, double excess) {
  for (int step = share_steps - 1; step > 0; --step) {
    const double share = static_cast<double>(step) / share_steps;
    double saved = 0;
    for (const CameraDemand& demand : equals) saved += demand.cost() - slowed(demand, share).cost();
    if (saved >= excess) return share;
  }
  return 0;
}

}  // namespace

double CameraDemand::cost() const {
  if (budget.keyframes_only) {
    const double decoded = std::max(std::min(fps, least_fps), gradual ? refreshing_share * fps : 0);
    return per_decoded * decoded + per_analysed * std::min(wanted_fps, least_fps);
  }
  const double analysed = wanted_fps * budget.share;
  return per_decoded * std::lerp(fps, analysed, disposable_share) + per_analysed * analysed;
}

double total_cost(std::span<const CameraDemand> demands) {
  double total = 0;
  for (const CameraDemand& demand : demands) total += demand.cost();
  return total;
}

std::optional<int> fit_budgets(std::span<CameraDemand> demands, double allowance, int ceiling,
                               Resource cause) {
  // The margin is for rounding, where the allowance is exactly what some budgets cost.
  double excess = total_cost(demands) - allowance * (1 + 1e-9);
  std::optional<int> highest;
  const auto lower = [&](CameraDemand& demand, const CameraDemand& to) {
    if (to.cost() >= demand.cost()) return;
    excess -= demand.cost() - to.cost();
    demand = to;
    demand.budget.cause = cause;
    highest = demand.priority;
  };
  while (excess > 0 && !demands.empty() && demands.front().priority <= ceiling) {
    const std::span<CameraDemand> equals(
        demands.begin(),
        std::ranges::upper_bound(demands, demands.front().priority, {}, &CameraDemand::priority));
    const double share = share_that_saves(equals, excess);
    for (CameraDemand& demand : equals) lower(demand, slowed(demand, share));
    for (CameraDemand& demand : equals) {
      if (excess > 0) lower(demand, at_keyframes(demand));
    }
    demands = demands.subspan(equals.size());
  }
  return highest;
}

}  // namespace ocelli
