#include "pipeline/calibration/capacity.h"

namespace ocelli {
namespace {

CameraCost cost_of(const Claim& claim) {
  if (claim.demand[Resource::decoder_sessions] <= 0) return {.software = claim.demand};
  return {claim.demand, claim.shared, claim.spill};
}

}  // namespace

Way next_way(const Budget& budget, const Claim& claim) {
  const Reservation next =
      ResourcePool({budget.limit, budget.used, 0, budget.watermark}).next(cost_of(claim));
  return {next.route, next.amounts};
}

Room room_for(const Budget& budget, const Claim& claim, double headroom) {
  return ResourcePool({budget.limit, budget.used, headroom, budget.watermark}).room_for(cost_of(claim));
}

Allowance CapacityEstimator::allowance() const {
  const ResourceLimits now = limits();
  return {now.total, now.fixed, now.headroom, now.watermark};
}

Claim CapacityEstimator::claim(const Workload& wanted) const {
  const CameraCost cost = cost_model().require_costs(wanted);
  return cost.hardware ? Claim{*cost.hardware, cost.software, cost.shared} : Claim{cost.software.value()};
}

}  // namespace ocelli
