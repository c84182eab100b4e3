#include "pipeline/resources/fleet/account.h"

#include <algorithm>

namespace ocelli {

bool matches(const NodeLabels& selector, const NodeLabels& labels) {
  return std::ranges::all_of(selector, [&](const auto& wanted) {
    const auto found = labels.find(wanted.first);
    return found != labels.end() && found->second == wanted.second;
  });
}

WorkerAccount::WorkerAccount(const FleetWorker& worker)
    : worker_(&worker), budget_(worker.prices ? worker.prices->allowance().with({}) : Budget{}) {}

bool WorkerAccount::decodes(const CameraClass& camera) const {
  return worker_->prices && worker_->prices->claim(camera);
}

bool WorkerAccount::fits(const CameraClass& camera) const {
  return decodes(camera) &&
         room_for(budget_, claim(camera), worker_->prices->allowance().headroom).cameras > 0;
}

Shortfall WorkerAccount::shortfall(const CameraClass& camera) const {
  const double headroom = worker_->prices->allowance().headroom;
  const Amounts demand = next_way(budget_, claim(camera)).demand;
  const Resource resource = room_for(budget_, {demand}, headroom).bottleneck;
  return {.resource = resource,
          .need = demand[resource],
          .remaining = std::max(0.0, budget_.limit[resource] * (1 - headroom) - budget_.used[resource])};
}

WorkerAccount::Load WorkerAccount::load_with(const CameraClass& camera) const {
  Amounts more = worker_->prices->discount(camera);
  return load_of(more += next_way(budget_, claim(camera)).demand, 1);
}

WorkerAccount::Load WorkerAccount::load_of(const Amounts& more, int more_cameras) const {
  Load load{.cameras = cameras_ + more_cameras};
  if (!worker_->prices) return load;
  const Amounts& available = worker_->prices->available();
  const Amounts& fixed = worker_->prices->allowance().fixed;
  for (const Resource resource : all_resources) {
    if (available[resource] <= 0) continue;
    const double taken = budget_.used[resource] - fixed[resource] + discounts_[resource] + more[resource];
    const double share = taken / available[resource];
    load.fullest = std::max(load.fullest, share);
    if (resource == Resource::host_cpu) load.host_cpu = std::max(0.0, share);
  }
  return load;
}

Amounts WorkerAccount::book(const CameraClass& camera) {
  ++cameras_;
  if (!decodes(camera)) return {};
  const Amounts taken = next_way(budget_, claim(camera)).demand;
  budget_.used += taken;
  discounts_ += worker_->prices->discount(camera);
  return taken;
}

void WorkerAccount::release(const Amounts& taken) {
  budget_.used += taken * -1;
  --cameras_;
}

}  // namespace ocelli
