#pragma once

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

struct CalibrationRun {
  Calibration calibration;
  bool complete =
      true;  // false when other processes held the decoders, or loopback failed: not worth keeping
};

// Measures a device, which nobody else in the process may be using. It takes a few seconds on the CPU and
// under twenty on a GPU.
CalibrationRun calibrate(Device& device);

}  // namespace ocelli
