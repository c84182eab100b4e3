#pragma once

#include <filesystem>

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

struct CalibrationRun {
  Calibration calibration;
  // False when other processes held or used the decoders, or loopback failed: it is not worth keeping then.
  bool complete = true;
};

// Measures a device, which nobody else in the process may be using. It takes a few seconds on the CPU and
// about twenty on a GPU.
CalibrationRun calibrate(Device& device);

// For both of these, an empty `cache_folder` is no cache. One that cannot be written is only logged. A cached
// calibration that another process turns out to have slowed is measured again.
CalibrationRun load_or_calibrate(Device& device, const std::filesystem::path& cache_folder);
void keep_calibration(const CalibrationRun& run, const DeviceInfo& device,
                      const std::filesystem::path& cache_folder);

}  // namespace ocelli
