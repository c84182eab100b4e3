#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/resources/fleet/worker_costs.h"

// A fleet as placement sees it. Workers are counted from 0.
namespace ocelli {

inline constexpr int no_worker = -1;

inline bool matches(const NodeLabels& selector, const NodeLabels& labels) {
  return std::ranges::includes(labels, selector);
}

struct FleetWorker {
  enum class State {
    ready,
    late,      // may be dead: it keeps its cameras, and gets no more
    draining,  // gives up those that fit elsewhere
    dead,      // loses them all
  };

  std::string name;
  NodeLabels labels;
  std::shared_ptr<WorkerCosts> costs;  // null if nothing is known of it; it is not ready then
  State state = State::ready;

  bool lasts() const { return state == State::ready || state == State::late; }
  ResourcePool empty_pool() const { return costs ? ResourcePool(costs->limits()) : ResourcePool(); }

  // As WorkerCosts::of().
  const CameraCost* cost_of(const CameraClass& camera) const { return costs ? costs->of(camera) : nullptr; }
  bool decodes(const CameraClass& camera) const { return cost_of(camera) != nullptr; }
  // Beside what `pool` holds. It does not look at the selector.
  bool fits(const CameraClass& camera, const ResourcePool& pool) const {
    const CameraCost* const cost = cost_of(camera);
    return cost != nullptr && pool.fits(*cost);
  }
  // For a camera that it decodes, and that does not fit.
  Shortfall shortfall(const CameraClass& camera, const ResourcePool& pool) const {
    const CameraCost& cost = *cost_of(camera);
    return pool.shortfall(cost, pool.next(cost).route).value();
  }
};

// A worker has parked a camera, so the camera does not go back until that worker runs fewer than it did then.
struct Refusal {
  std::string worker;
  int running = 0;
};

// What it points to must outlive the planning.
struct FleetCamera {
  const CameraClass* kind = nullptr;
  int worker = no_worker;
  int priority = 0;
  std::int64_t arrival = 0;  // among equal priorities, the earliest goes first
  bool forced = false;       // gets a worker even where there is no room
  bool parked = false;       // by its worker, for want of room
  bool starting = false;     // it is part of its worker's present wave
  std::string_view problem;  // why no worker may be given it
  std::string_view reason;   // that was last given for its having no worker
  std::span<const Refusal> refusals;
};

}  // namespace ocelli
