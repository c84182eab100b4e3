#pragma once

#include "pipeline/resources/model.h"
#include "pipeline/resources/workload.h"
#include "vision/device.h"

namespace ocelli {

// Prices cameras from a calibration alone, so also for a device that is not here. Any thread may call it.
struct Pricing {
  std::string device;  // its name, for errors
  Calibration calibration;
  bool simulated = false;  // cameras are sent by a simulator on the same host, which takes CPU too

  bool prefers_hardware(const Workload& workload) const;
  // As CapacityEstimator::demand(), before any correction.
  Amounts demand(const Workload& workload, DecodeRoute route, bool shared) const;
  double simulator_cores(const StreamProfile& stream) const;
  // Throws `unsupported` where its choice of decoder cannot take the stream.
  Claim claim(const Workload& workload) const;
};

// One device and its host, with no camera running.
struct Machine {
  DeviceInfo device;
  Pricing pricing;
  Allowance allowance;
  Amounts scale{{1, 1, 1, 1, 1, 1, 1, 1}};  // of demands, from what real cameras were seen to take

  Claim claim(const Workload& workload) const { return scaled(pricing.claim(workload), scale); }
};

}  // namespace ocelli
