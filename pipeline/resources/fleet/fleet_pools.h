#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "pipeline/resources/fleet/fleet.h"

namespace ocelli {

// A resource pool for each worker, indexed so that the time of a choice does not grow with the fleet. The
// workers must outlive it. One thread at a time.
class FleetPools {
 public:
  using Filter = std::function<bool(int worker)>;

  explicit FleetPools(std::span<const FleetWorker> workers);

  std::span<const FleetWorker> workers() const { return workers_; }
  const ResourcePool& pool(int worker) const { return pools_.at(worker); }
  // It does not look at the selector.
  bool fits(int worker, const CameraClass& camera) const {
    return workers_[worker].fits(camera, pools_[worker]);
  }
  // For each worker, whether its node has these labels.
  const std::vector<char>& matching(const NodeLabels& selector) const;

  // What place() chooses among the few emptiest of the ready workers that match, pass the filter and have
  // room.
  int best_with_room(const CameraClass& camera, const Filter& allowed) const;
  // The same among those that can decode it, with room or without.
  int best_regardless(const CameraClass& camera, const Filter& allowed) const;

  // Whether or not it fits. Returns what it takes.
  Amounts reserve(int worker, const CameraClass& camera);

 private:
  using Rank = std::pair<PoolLoad, int>;

  int best(const CameraClass& camera, const Filter& suitable) const;

  std::span<const FleetWorker> workers_;
  std::vector<ResourcePool> pools_;
  mutable std::vector<Rank> ready_;  // the emptiest first; made when it is first needed
  mutable std::map<NodeLabels, std::vector<char>> matching_;
};

// Why no ready worker took such a camera, the commonest reason first. They hold no amounts, so they last
// while those drift. Empty if a worker turns out to have room, as a late one may.
std::vector<std::string> reasons_against(const CameraClass& camera, const FleetPools& pools);

}  // namespace ocelli
