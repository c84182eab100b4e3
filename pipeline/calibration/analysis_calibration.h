#pragma once

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

struct AnalysisMeasurement {
  AnalysisCosts costs;
  LinkCosts link;
};

// Analyses the samples in full batches, with each of the settings that change the cost. Nothing else may be
// running in the process.
AnalysisMeasurement measure_analysis(Device& device);

}  // namespace ocelli
