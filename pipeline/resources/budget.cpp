#include "pipeline/resources/budget.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr double max_cameras = 1e6;  // keeps the count an int, whatever the costs
constexpr double rounding = 1e-9;    // so that ten tenths fit into one

Room room_for(const Budget& budget, const Amounts& demand) {
  Room room;
  double fewest = max_cameras;
  for (const Resource resource : all_resources) {
    if (demand[resource] <= 0) continue;
    const double cameras = (budget.limit[resource] - budget.used[resource]) / demand[resource];
    if (cameras < fewest) {
      fewest = cameras;
      room.bottleneck = resource;
    }
  }
  room.cameras = static_cast<int>(std::max(0.0, std::floor(fewest + rounding)));
  return room;
}

// Cameras that take private decoders before sharing begins.
double below_watermark(const Budget& budget) {
  return std::max(0.0, std::ceil(budget.watermark - budget.used[sessions] - rounding));
}

}  // namespace

Way next_way(const Budget& budget, const Claim& claim) {
  const bool shares = claim.shared && budget.watermark > 0 && below_watermark(budget) <= 0;
  const Amounts& demand = shares ? *claim.shared : claim.demand;
  if (demand[sessions] <= 0) return {DecodeRoute::software, demand};
  const bool refused = budget.used[sessions] + demand[sessions] > budget.limit[sessions] + rounding;
  return refused && claim.spill ? Way{DecodeRoute::software, *claim.spill}
                                : Way{DecodeRoute::hardware, demand};
}

Room room_for(const Budget& budget, const Claim& claim, double headroom) {
  Budget usable{budget.limit * (1 - headroom), budget.used, budget.watermark};
  // Cameras move to software only once the driver refuses them, so no session is left free.
  if (claim.spill) usable.limit[sessions] = budget.limit[sessions];

  Room room;
  const auto take = [&](const Amounts& demand, double most) {
    const Room part = room_for(usable, demand);
    const int cameras = static_cast<int>(std::min<double>(part.cameras, most));
    usable.used += demand * cameras;
    room.taken += demand * cameras;
    room.cameras += cameras;
    room.bottleneck = part.bottleneck;
    return cameras;
  };
  const bool may_share = claim.shared && budget.watermark > 0;
  take(claim.demand, may_share ? below_watermark(usable) : max_cameras);
  if (may_share && below_watermark(usable) <= 0) room.shared = take(*claim.shared, max_cameras);
  if (claim.spill && next_way(usable, claim).route == DecodeRoute::software) {
    const Resource before = room.bottleneck;
    room.spilled = take(*claim.spill, max_cameras);
    if (room.spilled == 0) room.bottleneck = before;
  }
  return room;
}

}  // namespace ocelli
