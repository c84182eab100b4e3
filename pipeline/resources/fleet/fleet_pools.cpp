#include "pipeline/resources/fleet/fleet_pools.h"

#include <algorithm>
#include <array>

#include "pipeline/resources/place.h"

namespace ocelli {
namespace {

constexpr std::size_t compared_workers = 8;

}  // namespace

FleetPools::FleetPools(std::span<const FleetWorker> workers) : workers_(workers) {
  for (const FleetWorker& worker : workers) pools_.push_back(worker.empty_pool());
}

const std::vector<char>& FleetPools::matching(const NodeLabels& selector) const {
  const auto [entry, added] = matching_.try_emplace(selector);
  if (added) {
    for (const FleetWorker& worker : workers_) {
      entry->second.push_back(static_cast<char>(matches(selector, worker.labels)));
    }
  }
  return entry->second;
}

int FleetPools::best(const CameraClass& camera, const Filter& suitable) const {
  if (ready_.empty()) {
    for (int worker = 0; worker < std::ssize(workers_); ++worker) {
      if (workers_[worker].state == FleetWorker::State::ready)
        ready_.emplace_back(pools_[worker].load(), worker);
    }
    std::ranges::sort(ready_);
  }
  const std::vector<char>& matched = matching(camera.selector);
  std::array<PlacementOption, compared_workers> options;
  std::size_t count = 0;
  for (const auto& [load, worker] : ready_) {
    if (matched[worker] == 0 || !suitable(worker)) continue;
    options.at(count) = {worker, workers_[worker].cost_of(camera)};
    if (++count == options.size()) break;
  }
  // `suitable` has asked for room already, where room matters.
  const auto chosen = place(pools_, std::span(options).first(count), {.enforce = false}).best;
  return chosen ? chosen->device : no_worker;
}

int FleetPools::best_with_room(const CameraClass& camera, const Filter& allowed) const {
  return best(camera, [&](int worker) { return allowed(worker) && fits(worker, camera); });
}

int FleetPools::best_regardless(const CameraClass& camera, const Filter& allowed) const {
  return best(camera, [&](int worker) { return allowed(worker) && workers_[worker].decodes(camera); });
}

Amounts FleetPools::reserve(int worker, const CameraClass& camera) {
  ResourcePool& pool = pools_.at(worker);
  const CameraCost* const cost = workers_[worker].cost_of(camera);
  const Reservation reservation = cost != nullptr ? pool.next(*cost) : Reservation{};
  pool.reserve(reservation);
  if (!ready_.empty() && workers_[worker].state == FleetWorker::State::ready) {
    ready_.erase(std::ranges::find(ready_, worker, &Rank::second));
    const Rank rank{pool.load(), worker};
    ready_.insert(std::ranges::lower_bound(ready_, rank), rank);
  }
  return reservation.amounts;
}

}  // namespace ocelli
