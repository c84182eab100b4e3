#pragma once

#include <optional>
#include <span>

#include "pipeline/resources/resource_pool.h"

namespace ocelli {

// A camera's place among several pools, which are counted from 0.
struct Placement {
  int device = 0;
  Reservation reservation;
  bool known = true;  // as in PlacementRequest
};

// For the pools of one process's devices, so that the host's resources count once across them. A release
// returns exactly what was taken, however long the process runs.
void reserve(std::span<ResourcePool> pools, const Placement& placement);
void release(std::span<ResourcePool> pools, const Placement& placement);

// A device that may have the camera, and what the camera costs there.
struct PlacementOption {
  int device = 0;
  const CameraCost* cost = nullptr;
};

struct PlacementRequest {
  bool known = true;    // false while its stream is unknown: such cameras are spread by their number
  bool enforce = true;  // without it, everything fits
  // What it has in the pools now, which does not count against it.
  std::optional<Placement> held;
  bool running = false;      // on `held`, so it stays there if it can, and may always keep what it has
  bool keeps_route = false;  // where it stays, unless only another fits
};

struct PlacementResult {
  std::optional<Placement> best;       // even where it does not fit; empty only without options
  std::optional<Shortfall> shortfall;  // on the device that comes closest; empty if `best` fits
};

// Chooses among the options, and reserves nothing. In order of importance: the camera fits, does not move, is
// decoded in hardware, and leaves its pool the least loaded.
PlacementResult place(std::span<const ResourcePool> pools, std::span<const PlacementOption> options,
                      const PlacementRequest& request = {});

}  // namespace ocelli
