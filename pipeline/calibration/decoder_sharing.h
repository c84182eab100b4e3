#pragma once

#include <array>
#include <string>

#include "pipeline/resources/cost_model.h"
#include "vision/device.h"

namespace ocelli {

// Indexed as calibrated_codecs.
struct SharingChecks {
  std::array<SharedKinds, calibrated_codecs.size()> passed{};
  std::array<std::string, calibrated_codecs.size()> failures;  // why a kind of the codec does not share
};

// Has the device prove, for each kind of stream that its hardware was calibrated for, that a shared decoder
// gives a private one's pictures. It takes about two seconds. Throws only `device_failed`.
SharingChecks check_sharing(Device& device, const Calibration& calibration);

}  // namespace ocelli
