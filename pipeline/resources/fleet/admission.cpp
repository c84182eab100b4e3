#include "pipeline/resources/fleet/admission.h"

#include <fmt/core.h>

#include "pipeline/resources/no_room.h"

namespace ocelli {
namespace {

std::string objection(const FleetWorker& worker, const CameraClass& camera) {
  if (worker.state == FleetWorker::State::draining) return worker.name + " is draining";
  if (worker.state != FleetWorker::State::ready) return worker.name + " is not ready";
  if (!matches(camera.selector, worker.labels)) return worker.name + " does not match its node selector";
  return worker.name + " has no decoder for it";
}

}  // namespace

int admit(const FleetPlan& plan, const Admission& camera) {
  const CameraClass& kind = *camera.kind;
  const auto workers = plan.pools.workers();
  const auto allowed = [&](int worker) {
    return worker != camera.not_on && (camera.only == no_worker || worker == camera.only);
  };
  const auto pool_without_it = [&](int worker) {
    ResourcePool pool = plan.pools.pool(worker);
    if (worker == camera.present.worker) pool.release({.amounts = camera.present.taken});
    return pool;
  };
  if (const int own = camera.present.worker; own != no_worker && allowed(own)) {
    if (matches(kind.selector, workers[own].labels) && workers[own].fits(kind, pool_without_it(own)))
      return own;
  }
  if (const int best = plan.pools.best_with_room(kind, allowed); best != no_worker) return best;
  if (const int closest = plan.pools.best_regardless(kind, allowed); closest != no_worker) {
    if (camera.forced) return closest;
    throw NoRoom(camera.id, workers[closest].name,
                 workers[closest].shortfall(kind, pool_without_it(closest)));
  }
  std::string reason = camera.not_on == no_worker ? "none is ready for it" : "no other is ready for it";
  if (camera.only != no_worker) {
    reason = objection(workers[camera.only], kind);
  } else if (camera.not_on == no_worker) {
    if (const auto reasons = reasons_against(kind, plan.pools); !reasons.empty()) reason = reasons.front();
  }
  throw Error(ErrorCode::resource_exhausted,
              fmt::format("camera {} cannot be placed: {}", camera.id, reason));
}

}  // namespace ocelli
