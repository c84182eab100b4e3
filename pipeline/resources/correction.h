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
  // Decoding in software is timed apart. It is in `measured`, and not in `predicted`.
  double software_cores = 0;
  std::optional<double> software_ratio;  // of its time to the calibrated one
  double unmetered = 0;  // of the predicted throughput, the driver's part, which the decoders' meter may miss
  double capture_cores = 0;  // of those predicted, the ones that dropping frames does not save
};

// Use is `fixed` plus `scale` times the cameras' calibrated cost.
struct Correction {
  Amounts fixed;
  Amounts scale = Amounts::all(1);
  PerResource<Basis> basis;
  double software_scale = 1;    // as in CostModel
  double saturated_scale = 0;   // of the decoders' throughput, as remembered from when they fell behind
  int unexplained_windows = 0;  // in a row, in which they fell behind and their meter showed no cause
};

// Until cameras have shown better.
Correction unmeasured_correction(bool gpu);
// As in CostModel.
double software_margin_for(bool gpu, const Correction& correction);

// `before` is the previous one, of which it keeps what this observation cannot show.
Correction correction_from(const Observation& seen, const Correction& before = {});
// Whether the decoders are so much faster than calibrated that another process must have been in the way.
bool calibration_was_spoilt(const Correction& correction);

// How many of the `allowed` cores other processes leave to this one, given how many stood idle.
double cores_within_reach(const Observation& seen, double allowed, double idle);

}  // namespace ocelli
