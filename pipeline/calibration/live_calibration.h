#pragma once

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

// Runs simulated RTSP cameras on loopback: through capture alone at two bit rates, and then through an
// engine. `calibration` has the costs of decoding and analysis, which are taken off. Nothing else may be
// running in the process. Throws `unavailable` if the cameras do not stream.
LiveCosts measure_live(Device& device, const Calibration& calibration);

}  // namespace ocelli
