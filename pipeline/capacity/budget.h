#pragma once

#include <optional>

#include "pipeline/capacity/resource.h"

namespace ocelli {

struct Budget {
  Amounts limit;  // infinite where none is known
  Amounts used;
};

// What a new camera takes.
struct Claim {
  Amounts demand;
  // Instead, once the driver refuses further decoders, for a camera that may then decode in software.
  std::optional<Amounts> spill;
};

struct Room {
  int cameras = 0;
  int spilled = 0;                           // of them
  Resource bottleneck = Resource::host_cpu;  // what one more would overdraw
};

// The most cameras that fit while `headroom`, a share of every limit, stays free.
Room room_for(const Budget& budget, const Claim& claim, double headroom);

}  // namespace ocelli
