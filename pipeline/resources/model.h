#pragma once

#include "pipeline/resources/budget.h"
#include "pipeline/resources/correction.h"
#include "pipeline/resources/costs.h"
#include "pipeline/resources/report.h"

namespace ocelli {

inline constexpr double max_headroom = 0.9;

// What a device has to give, as corrected so far. For a resource that is of_host(), `limit` and `fixed` are
// the whole process's, and count once however many devices there are.
struct Allowance {
  Amounts limit;  // infinite where none is known, and for a resource that the device lacks
  Amounts fixed;  // in use with no camera running
  double headroom = 0;
  int watermark = 0;  // as in Budget

  // `committed` is the sum of the cameras' corrected demands.
  Budget with(Amounts committed) const { return {limit, committed += fixed, watermark}; }
};

// All that is known of a device's resources at one moment.
struct CapacityModel {
  Amounts limit;                   // 0 for a resource that the device lacks
  bool sessions_at_least = false;  // the limit on decoder sessions is only a lower bound
  Correction correction;
  double headroom = 0;
  int watermark = 0;  // as in Budget

  Allowance allowance() const;

  // `committed` is the sum of the running cameras' demands. It and the claim are as calibrated.
  CapacityReport report(const Amounts& committed, const Claim& claim) const;
};

Claim scaled(Claim claim, const Amounts& scale);

// The share of every limit to leave free, where the operator asks for `wanted`.
double headroom_for(double wanted, bool gpu, const Correction& correction);

// What is known of the driver's limit on decoders once `open` of them have been seen together, and the driver
// has, or has not, refused one more.
SessionLimit learn_session_limit(SessionLimit known, int open, bool refused);

}  // namespace ocelli
