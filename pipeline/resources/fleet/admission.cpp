#include "pipeline/resources/fleet/admission.h"

#include <fmt/core.h>

#include "pipeline/resources/fleet/reasons.h"

namespace ocelli {
namespace {

std::string objection(const WorkerAccount& account, const CameraClass& camera) {
  const FleetWorker& worker = account.worker();
  if (worker.state == FleetWorker::State::draining) return worker.name + " is draining";
  if (worker.state != FleetWorker::State::ready) return worker.name + " is not ready";
  if (!matches(camera.selector, worker.labels)) return worker.name + " does not match its node selector";
  return worker.name + " has no decoder for it";
}

}  // namespace

int admit(const FleetPlan& plan, const Admission& camera) {
  const CameraClass& kind = *camera.kind;
  const auto allowed = [&](int worker) {
    return worker != camera.not_on && (camera.only == no_worker || worker == camera.only);
  };
  const auto account_of = [&](int worker) {
    WorkerAccount account = plan.books.accounts().at(worker);
    if (worker == camera.present.worker) account.release(camera.present.taken);
    return account;
  };
  if (const int own = camera.present.worker; own != no_worker && allowed(own)) {
    const WorkerAccount account = account_of(own);
    if (matches(kind.selector, account.worker().labels) && account.fits(kind)) return own;
  }
  if (const int best = plan.books.best_with_room(kind, allowed); best != no_worker) return best;
  if (const int closest = plan.books.best_regardless(kind, allowed); closest != no_worker) {
    if (camera.forced) return closest;
    const WorkerAccount account = account_of(closest);
    throw NoRoom(camera.id, account.worker().name, account.shortfall(kind));
  }
  std::string reason = camera.not_on == no_worker ? "none is ready for it" : "no other is ready for it";
  if (camera.only != no_worker) {
    reason = objection(account_of(camera.only), kind);
  } else if (camera.not_on == no_worker) {
    if (const auto reasons = reasons_against(kind, plan.books); !reasons.empty()) reason = reasons.front();
  }
  throw Error(ErrorCode::resource_exhausted,
              fmt::format("camera {} cannot be placed: {}", camera.id, reason));
}

}  // namespace ocelli
