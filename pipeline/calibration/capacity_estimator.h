#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "pipeline/calibration/calibration.h"
#include "pipeline/calibration/capacity_options.h"
#include "pipeline/calibration/decoder_limit.h"
#include "pipeline/calibration/decoder_sharing.h"
#include "pipeline/calibration/presence.h"
#include "pipeline/calibration/shared_host.h"
#include "pipeline/calibration/usage_window.h"
#include "pipeline/resources/device_capacity.h"
#include "pipeline/resources/machine.h"
#include "vision/host.h"

namespace ocelli {

// Keeps one device's cost model and limits true while its cameras run. Any thread may call it, and no call
// after construction waits for the device, which must outlive it.
class CapacityEstimator {
 public:
  // Reads the device's costs from the cache or else measures them, which takes seconds and needs the device
  // to itself. A detector is timed at every start. Construct every device's, in turn, before the first
  // Engine. Throws invalid_argument for an option out of range.
  CapacityEstimator(Device& device, const CapacityOptions& options);
  ~CapacityEstimator();

  // Corrects the costs from what the engine's cameras really use. Call it every second or two, with every
  // camera, also while there are none. `evidence_time` is what the process's threads for pictures and clips
  // have spent on a core so far.
  void observe(const EngineStatus& engine, std::span<const RunningCamera> cameras,
               Seconds evidence_time = {});

  // How many cameras like `wanted` fit. Throws what validate() and Analyzer::check() throw for its settings,
  // and `unsupported` for a stream that its choice of decoder cannot take.
  CapacityReport report(std::span<const RunningCamera> cameras, Workload wanted) const;

  // Never corrected, so it does not drift.
  const CostModel& calibrated() const { return calibrated_; }
  // Corrected by the latest observation. Its busy share is as bookable_share() gives it.
  Machine machine() const;

  // Searches for the driver's limit on decoders now, unless it is known, and waits for it. That takes every
  // decoder for a while. Otherwise observe() starts the search in the background once cameras hold most of
  // them.
  void find_decoder_limit();

 private:
  DeviceCapacity capacity() const;
  // As calibrated, with a simulator if one was last seen on the host.
  CostModel uncorrected() const;
  CostModel corrected(const Correction& correction) const;
  // Whole sentences on what the figures for cameras of `wanted` assume or leave out.
  void add_notes(std::vector<std::string>& notes, const DeviceCapacity& now, const CostModel& model,
                 std::span<const RunningCamera> cameras, const Workload& wanted) const;
  void add_evidence_notes(CapacityReport& report, const CostModel& model, const Workload& wanted) const;
  double network_limit() const;
  // These four need `mutex_`.
  bool alone_on_device();
  void update_limits(const HostUsage& host, SessionLimit sessions);
  void correct(WindowUsage usage);
  void fit_looks(std::span<const RunningCamera> cameras, Amounts neighbours);

  Device& device_;
  const CapacityOptions options_;
  const CalibrationRun run_;
  const SharingChecks sharing_;
  const CostModel calibrated_;
  const HostLimits host_ = host_limits();
  const std::shared_ptr<SharedHost> shared_;
  std::atomic<bool> spoilt_ = false;  // the calibration, which is then not kept
  std::atomic<bool> simulated_ = Presence::of(Presence::simulator);
  std::atomic<double> look_cores_ = 0;  // in the latest window

  mutable std::mutex mutex_;  // guards these four; nothing is locked under it
  UsageWindow window_;
  DeviceCapacity capacity_;
  double bookable_share_ = options_.busy_share;
  std::optional<Presence> presence_;

  DecoderLimit sessions_;  // last, as its thread uses the rest
};

}  // namespace ocelli
