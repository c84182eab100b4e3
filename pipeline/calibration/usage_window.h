#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/calibration/host_usage.h"
#include "pipeline/calibration/predicted_load.h"
#include "pipeline/resources/correction.h"

namespace ocelli {

// The process and its device at one moment.
struct UsageSample {
  Instant time;
  HostUsage host;
  double gpu_bytes = 0;  // in use, by any process
  EngineStatus engine;
  Amounts predicted;                   // for the streaming cameras
  std::optional<double> decoder_load;  // as DecoderFactory gives it
  double software_cores = 0;           // predicted, as in PredictedLoad
  Seconds evidence_time{};             // on a core, of the whole process since it started
};

// What the cameras used over a window. Its `idle`, its `limit` and what is predicted of looks are left to the
// caller.
struct WindowUsage {
  Observation seen;
  std::optional<double> idle_cores;  // empty where the system does not say
};

// Cuts samples into windows of steady load. One thread at a time.
class UsageWindow {
 public:
  static constexpr Seconds length{10};

  // `model` is as calibrated.
  UsageWindow(int batch_frames, CostModel model) : batch_frames_(batch_frames), model_(std::move(model)) {}

  // Returns the window that this sample completes, if any. A change of load starts the window afresh, as
  // cameras cost more while they connect.
  std::optional<WindowUsage> add(const UsageSample& sample, std::span<const RunningCamera> cameras);
  // The next sample starts a window afresh.
  void restart() { start_.reset(); }

 private:
  WindowUsage usage_until(const UsageSample& end, const UsageSample& start,
                          std::span<const RunningCamera> cameras) const;

  int batch_frames_;
  CostModel model_;
  std::optional<UsageSample> start_;
  std::map<std::string, FrameCounters> frames_at_start_;
  std::vector<double> decoder_loads_;  // since the start
};

}  // namespace ocelli
