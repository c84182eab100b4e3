#pragma once

#include <vector>

#include "pipeline/resources/costs.h"
#include "vision/decoder_caps.h"
#include "vision/device.h"

namespace ocelli {

// As DecodingCosts, at one size.
struct DecodingMeasurement {
  double engine_seconds = 0;
  double cpu_seconds = 0;
  double device_bytes = 0;
  double host_bytes = 0;
};

// Decodes a sample on as many threads as saturate the route. Nothing else may be running in the process.
// Throws what opening a decoder and decoding do.
DecodingMeasurement measure_decoding(Device& device, DecodeRoute route,
                                     const std::vector<AccessUnit>& sample);

}  // namespace ocelli
