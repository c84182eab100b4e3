#pragma once

#include <string>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/calibration/ramp_step.h"
#include "pipeline/resources/resource_pool.h"

namespace ocelli {

v1::Measurement::Step to_message(const RampStep& step);

// What calibrated costs must be multiplied by for the estimate to agree with a search. Only time is scaled,
// and only where the search excludes the estimate.
Amounts scale_from(const Room& estimate, const RampSearch& search);

// The cores that other processes took, if a step failed for want of them.
std::optional<double> disturbance(const v1::Measurement& measurement, double cores);

// For people.
std::string outcome_text(v1::Measurement::Step::Outcome outcome);
std::string result_text(const v1::Measurement& measurement);  // "at least 12 cameras"

}  // namespace ocelli
