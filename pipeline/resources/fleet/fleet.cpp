#include "pipeline/resources/fleet/fleet.h"

#include <algorithm>

namespace ocelli {

bool matches(const NodeLabels& selector, const NodeLabels& labels) {
  return std::ranges::all_of(selector, [&](const auto& wanted) {
    const auto found = labels.find(wanted.first);
    return found != labels.end() && found->second == wanted.second;
  });
}

bool FleetWorker::fits(const CameraClass& camera, const ResourcePool& pool) const {
  const CameraCost* const cost = cost_of(camera);
  return cost != nullptr && pool.fits(*cost);
}

Shortfall FleetWorker::shortfall(const CameraClass& camera, const ResourcePool& pool) const {
  const CameraCost& cost = *cost_of(camera);
  return pool.shortfall(cost, pool.next(cost).route).value();
}

}  // namespace ocelli
