#pragma once

#include <optional>

#include "pipeline/resources/report.h"
#include "pipeline/resources/resource.h"

namespace ocelli {

// A stretch of time during which much the same cameras streamed.
struct Observation {
  int cameras = 0;
  Amounts predicted;  // for those cameras, from calibration, had none dropped a frame
  Amounts measured;   // 0 for the link, decoder sessions, and decoders that have no meter
  Amounts idle;       // what was in use before the first camera
  Amounts limit;
  double analysed_share = 1;          // of the frames that the settings asked for
  double decoded_share = 1;           // of those that waited for a hardware decoder
  double batch_fill = 0;              // the mean batch's share of the most frames that it may hold
  std::optional<Resource> exhausted;  // for want of which cameras were shed at the end
};

// Use is `fixed` plus `scale` times the cameras' calibrated cost.
struct Correction {
  Amounts fixed;
  Amounts scale = Amounts::all(1);
  PerResource<Basis> basis;
};

Correction correction_from(const Observation& seen);

// How many of the `allowed` cores other processes leave to this one, given how many stood idle.
double cores_within_reach(const Observation& seen, double allowed, double idle);

}  // namespace ocelli
