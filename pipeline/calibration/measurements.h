#pragma once

#include <vector>

#include "pipeline/resources/costs.h"
#include "vision/decoder_caps.h"
#include "vision/device.h"

// The three measurements of a calibration. Nothing else may be running in the process during any of them.
namespace ocelli {

struct AnalysisMeasurement {
  AnalysisCosts costs;
  LinkCosts link;
};

// Analyses the samples in full batches, with each of the settings that change the cost.
AnalysisMeasurement measure_analysis(Device& device);

// As DecodingCosts, at one size.
struct DecodingMeasurement {
  double engine_seconds = 0;
  double cpu_seconds = 0;
  double device_bytes = 0;
  double host_bytes = 0;
};

// Decodes a sample on as many threads as saturate the route. Throws what opening a decoder and decoding do.
DecodingMeasurement measure_decoding(Device& device, DecodeRoute route,
                                     const std::vector<AccessUnit>& sample);

// Runs simulated RTSP cameras on loopback: through capture alone at two bit rates, and then through an
// engine. `calibration` has the costs of decoding and analysis, which are taken off. Throws `unavailable` if
// the cameras do not stream.
LiveCosts measure_live(Device& device, const Calibration& calibration);

}  // namespace ocelli
