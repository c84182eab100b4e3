#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "pipeline/capacity/report.h"
#include "pipeline/capacity/workload.h"
#include "vision/device.h"

namespace ocelli {

struct CapacityOptions {
  std::filesystem::path cache_folder;  // created if missing; empty calibrates at every start
  double headroom = 0.1;               // share of every limit to leave free, from 0 to 0.9
  int decoder_sessions = 0;            // the driver's limit, where the operator knows it; 0 finds out
  Seconds session_probe{3};            // for how long calibration may open decoders to find that limit
};

// Says how many cameras one device sustains. Any thread may call it, and no call after construction waits for
// the device, which must outlive it.
class CapacityEstimator {
 public:
  // Reads the device's costs from the cache or else measures them, which takes seconds and needs the device
  // to itself: construct this before the Engine. Throws invalid_argument for an option out of range.
  CapacityEstimator(Device& device, const CapacityOptions& options);
  ~CapacityEstimator();

  // Corrects the costs from what the engine's cameras really use. Call it every second or two, with every
  // camera, also while there are none.
  void observe(const EngineStatus& engine, std::span<const RunningCamera> cameras);

  // How many cameras like `wanted` fit. Throws what validate() and Device::check() throw for its settings,
  // and `unsupported` for a stream that its choice of decoder cannot take.
  CapacityReport report(std::span<const RunningCamera> cameras, const Workload& wanted) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
