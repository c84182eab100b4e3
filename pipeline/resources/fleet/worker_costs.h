#pragma once

#include <optional>
#include <vector>

#include "pipeline/resources/fleet/camera_class.h"
#include "pipeline/resources/machine.h"

namespace ocelli {

// A worker's cost model and limits, with the answers cached for the classes of one CameraClasses. One thread
// at a time.
class WorkerCosts {
 public:
  // A guess never takes more than one part in so many of a worker, or one that is too small for the assumed
  // stream would never find out what its cameras send. The worker parks a camera that turns out too large.
  static constexpr int guesses_per_worker = 16;

  explicit WorkerCosts(const Machine& machine) : model_(machine.costs), limits_(machine.limits) {}

  const ResourceLimits& limits() const { return limits_; }
  // Null if the worker has no decoder for it. Good until the next call.
  const CameraCost* of(const CameraClass& camera);

 private:
  struct Slot {
    std::uint64_t id = 0;
    std::optional<CameraCost> cost;
  };

  void cap_guess(CameraCost& cost) const;

  CostModel model_;
  ResourceLimits limits_;
  std::vector<Slot> slots_;  // by the class's id, modulo a bound
};

}  // namespace ocelli
