#pragma once

#include <optional>

#include "pipeline/resources/look_costs.h"
#include "pipeline/resources/report.h"
#include "pipeline/resources/resource.h"

namespace ocelli {

// What a device's detector did. Each amount is for one second.
struct LookUse {
  LookCosts costs;  // as timed at the start
  double assumed_share = default_busy_share;
  int cameras = 0;     // that may ask for looks
  double if_busy = 0;  // the looks that they would ask for if something moved in every view
  double asked = 0;
  double made = 0;
  double busy = 0;  // the detector's time

  // Of the host. Beside a GPU they are not timed, but they are few.
  double cores(bool gpu) const { return gpu ? made * costs.host_seconds : busy; }
};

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
  LookUse looks;             // which are not in `predicted`; of `measured`, they are only in the cores
  // Pictures and recording are timed apart too, since they come in bursts that say nothing of other work.
  double evidence_cores = 0;
  double evidence_booked = 0;  // of the cores, by the same cameras
};

// Use is `fixed` plus `scale` times the cameras' calibrated cost.
struct Correction {
  Amounts fixed;
  Amounts scale = Amounts::all(1);
  PerResource<Basis> basis;
  double software_scale = 1;         // as in CostModel
  double saturated_scale = 0;        // of the decoders' throughput, as remembered from when they fell behind
  int unexplained_windows = 0;       // in a row, in which they fell behind and their meter showed no cause
  double look_scale = 1;             // as in CostModel
  std::optional<double> busy_share;  // likewise, once cameras have shown theirs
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
