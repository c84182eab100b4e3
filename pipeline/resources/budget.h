#pragma once

#include <optional>

#include "pipeline/media/decode_route.h"
#include "pipeline/resources/resource.h"

namespace ocelli {

struct Budget {
  Amounts limit;  // infinite where none is known
  Amounts used;
  int watermark = 0;  // decoders in use from which streams share them; 0 while sharing is off
};

// What a new camera takes.
struct Claim {
  Amounts demand;
  // Instead, once the driver refuses further decoders, for a camera that may then decode in software.
  std::optional<Amounts> spill;
  // Instead, from the watermark on, for a stream that can share a hardware decoder.
  std::optional<Amounts> shared;
};

// The one of a claim's ways that the engine would take.
struct Way {
  DecodeRoute route = DecodeRoute::none;
  Amounts demand;
};

struct Room {
  int cameras = 0;
  int spilled = 0;                           // of them
  Resource bottleneck = Resource::host_cpu;  // what one more would overdraw
  int shared = 0;                            // of them
  Amounts taken;                             // by them all
};

// How the next camera would be decoded, whether or not it fits.
Way next_way(const Budget& budget, const Claim& claim);

// The most cameras that fit while `headroom`, a share of every limit, stays free.
Room room_for(const Budget& budget, const Claim& claim, double headroom);

}  // namespace ocelli
