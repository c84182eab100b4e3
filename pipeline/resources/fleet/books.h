#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "pipeline/resources/fleet/account.h"

namespace ocelli {

// The accounts of all workers, which must outlive it, and the choice among them. One thread at a time.
class FleetBooks {
 public:
  using Filter = std::function<bool(int worker)>;

  explicit FleetBooks(std::span<const FleetWorker> workers);

  const std::vector<WorkerAccount>& accounts() const { return accounts_; }
  // For each worker, whether its node has these labels.
  const std::vector<char>& matching(const NodeLabels& selector) const;

  // Among the ready workers that match, pass the filter and have room, the one that the camera leaves least
  // loaded. Only the few emptiest are compared, so that the time does not grow with the fleet.
  int best_with_room(const CameraClass& camera, const Filter& allowed) const;
  // The same among those that can decode it, with room or without.
  int best_regardless(const CameraClass& camera, const Filter& allowed) const;

  Amounts book(int worker, const CameraClass& camera);

 private:
  using Rank = std::pair<WorkerAccount::Load, int>;

  int best(const CameraClass& camera, const Filter& suitable) const;

  std::vector<WorkerAccount> accounts_;
  mutable std::vector<Rank> ready_;  // the emptiest first; made when it is first needed
  mutable std::map<NodeLabels, std::vector<char>> matching_;
};

}  // namespace ocelli
