#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "pipeline/calibration/ramp_search.h"
#include "pipeline/engine/engine.h"

namespace ocelli {

struct RampOptions {
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  std::chrono::seconds window{20};
  Seconds latency_budget{0.2};
  // Called ten times a second with the phase and its share done. What it throws passes through.
  std::function<void(std::string_view, double)> on_progress;
};

// Over the window.
struct RampStep {
  int cameras = 0;
  StepOutcome outcome = StepOutcome::invalid;
  RealTimeStatus real_time;  // its reason also says why a step is invalid
  decltype(FrameCounters::dropped) dropped{};
  Seconds simulator_lateness{};  // the 99th percentile
  double service_cores = 0;
  double simulator_cores = 0;
  double busy = 0;  // the share of the time during which the device analysed
  int shared = 0;   // cameras on shared decoders
  int software = 0;
  double other_cores = 0;  // that other processes took
};

// Plays `clip` as RTSP cameras on loopback, one for each of `plans`, through an engine of their own, without
// shedding, for one window after they have all warmed up. Nothing else may be running in the process.
RampStep run_step(Device& device, const std::vector<AccessUnit>& clip, std::span<const DecoderPlan> plans,
                  const RampOptions& options);

// Sets the outcome from the engine's verdict, the cameras that streamed to the end, and the simulator's
// lateness.
void judge_step(RampStep& step, int streaming);

}  // namespace ocelli
