#include "pipeline/capacity/budget.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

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

}  // namespace

Room room_for(const Budget& budget, const Claim& claim, double headroom) {
  constexpr Resource sessions = Resource::decoder_sessions;
  Budget usable{budget.limit * (1 - headroom), budget.used};
  if (!claim.spill) return room_for(usable, claim.demand);

  // Cameras move to software only once the driver refuses them, so no session is left free.
  usable.limit[sessions] = budget.limit[sessions];
  const Room hardware = room_for(usable, claim.demand);
  usable.used += claim.demand * hardware.cameras;
  if (usable.used[sessions] + claim.demand[sessions] <= usable.limit[sessions]) return hardware;

  const Room software = room_for(usable, *claim.spill);
  return {hardware.cameras + software.cameras, software.cameras,
          software.cameras > 0 ? software.bottleneck : hardware.bottleneck};
}

}  // namespace ocelli
