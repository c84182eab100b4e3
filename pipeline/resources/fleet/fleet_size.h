#pragma once

#include <span>

#include "pipeline/resources/fleet/plan.h"

namespace ocelli {

// How many workers the cameras of a plan need, with `spares` more. Workers come and go at the end of the
// list, as a StatefulSet's do: one is not needed if its cameras fit on those before it, and one that is added
// is like a worker of the list, even a dead one. Cameras that no such worker could take count for nothing.
int workers_needed(const FleetPlan& plan, std::span<const FleetCamera> cameras, int spares);

}  // namespace ocelli
