#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "pipeline/calibration/running_camera.h"
#include "pipeline/calibration/shared_host.h"
#include "pipeline/resources/model.h"
#include "pipeline/resources/report.h"
#include "vision/device.h"

namespace ocelli {

struct CapacityOptions {
  std::filesystem::path cache_folder;  // created if missing; empty calibrates at every start
  double headroom = 0.1;               // share of every limit to leave free, up to max_headroom
  int decoder_sessions = 0;            // the driver's limit, where the operator knows it; 0 finds out
  Seconds session_probe{120};          // for how long a search for that limit may go on, in the background
  bool share_decoders = true;
  int sharing_watermark = 128;  // decoders in use from which H.264 streams share them
  // The same for every device of the process. Empty for a device that is alone.
  std::shared_ptr<SharedHost> host;
};

struct Machine;  // machine.h

// Says how many cameras one device sustains. Any thread may call it, and no call after construction waits for
// the device, which must outlive it.
class CapacityEstimator {
 public:
  // Reads the device's costs from the cache or else measures them, which takes seconds and needs the device
  // to itself: construct every device's, in turn, before the first Engine. Throws invalid_argument for an
  // option out of range.
  CapacityEstimator(Device& device, const CapacityOptions& options);
  ~CapacityEstimator();

  // Corrects the costs from what the engine's cameras really use. Call it every second or two, with every
  // camera, also while there are none.
  void observe(const EngineStatus& engine, std::span<const RunningCamera> cameras);

  // How many cameras like `wanted` fit. Throws what validate() and Device::check() throw for its settings,
  // and `unsupported` for a stream that its choice of decoder cannot take.
  CapacityReport report(std::span<const RunningCamera> cameras, const Workload& wanted) const;

  // These are cheap, and corrected by the latest observation, so their answers drift.
  Allowance allowance() const;
  // Every way in which a new camera may be decoded. Throws what report() does.
  Claim claim(const Workload& wanted) const;
  // On one route, where `none` is the one that the workload prefers. `shared` counts only in hardware.
  Amounts demand(const Workload& workload, DecodeRoute route, bool shared = false) const;
  // On the route that it has. Nothing for a camera that has never streamed.
  Amounts demand(const RunningCamera& camera) const;

  // Costs and limits, from which to plan elsewhere.
  Machine machine() const;
  // Searches for the driver's limit on decoders now, unless it is known, and waits for it.
  // Otherwise the first observe() starts that search in the background.
  void find_decoder_limit();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
