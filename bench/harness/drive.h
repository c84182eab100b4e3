#pragma once

#include <array>
#include <span>

#include "bench/harness/reel.h"
#include "bench/report/record.h"
#include "vision/device.h"

namespace ocelli::bench {

struct Load {
  AnalysisSettings settings{.max_side = 0, .background = {BackgroundModel::adaptive}};
  Scope scope = Scope::whole_analysis;
  std::int64_t cameras = 1;  // fewer are taken where the reel is shorter or the device's memory too small
  int min_batches = 1;       // that the cameras are spread over
  int in_flight = 0;         // 0 takes the device's limit
  int warm_steps = 2;        // frames that each model has seen before the clock starts
  std::span<const FrameView> intruder;  // what the first camera sees instead of the reel, if anything
};

// Medians, for one frame.
struct Pace {
  double seconds = 0;  // from frames in the ring to results on the host
  std::array<double, stage_names.size()> stage_seconds{};
  double upload_bytes = 0;
  int cameras = 0;
  int batch_frames = 0;

  double operator[](Stage stage) const { return stage_seconds.at(static_cast<std::size_t>(stage)); }
};

// Feeds a device as the scheduler does, through its public interface, with a model for each camera.
Pace drive(Device& device, const Reel& reel, const Load& load, Seconds cell);

}  // namespace ocelli::bench
