#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "pipeline/engine/adaptive_limit.h"
#include "pipeline/engine/camera_load.h"
#include "pipeline/engine/frame_budget.h"
#include "vision/device.h"

namespace ocelli {

// Gives each camera of a device its frame budget in an overload. It finds the resource for which frames wait,
// limits it to about what it was seen to serve, and shares that out by the cameras' costs and priorities. So
// costs need only be in proportion. A camera that floods is held to keyframes, overload or not. It reads no
// clock and touches no camera. One thread at a time.
class LoadShedder {
 public:
  static constexpr std::chrono::milliseconds interval{500};
  // After this long at keyframes, a camera changes places with another of its priority.
  static constexpr std::chrono::seconds turn_length{60};

  explicit LoadShedder(const DeviceInfo& device);

  // Call it every `interval` with the streaming cameras. The budgets are in their order.
  std::vector<FrameBudget> decide(Instant now, const DeviceLoad& device, std::span<const CameraLoad> loads);

 private:
  struct Limit {
    Resource resource = Resource::host_cpu;
    Resource blamed = resource;  // named as the cause
    AdaptiveLimit allowance;
    int ceiling = 0;  // no priority above it is shed
    int short_intervals = 0;
    double most_served = 0;  // in one of those

    void follow_shortage(bool lasts, bool counts, double served);
  };
  struct History {
    std::int64_t place = 0;  // among equals, the lowest goes to keyframes first
    std::optional<Instant> turn_began;
    double fps = 0;  // follows the measured rate only where that really changes
    // Intervals in a row for which it was behind.
    int decode_behind = 0;
    int analysis_behind = 0;
    int flooding = 0;   // intervals in which it did, less those in which it did not
    bool held = false;  // to keyframes for that
  };
  struct Camera {
    const CameraLoad* load = nullptr;
    History* history = nullptr;
  };
  // The cameras that wait for a resource, taken together.
  struct Waiting {
    std::optional<int> priority;  // the highest
    StageLoad frames;

    void add(int of_priority, const StageLoad& stage);
    bool lasting() const;
  };
  // How long cameras must wait for a resource before it is cut. Those that start look like a shortage.
  struct Patience {
    int intervals = 0;
    bool held_up = false;  // this interval is not one of them
    bool excused = false;  // and the count begins again
  };

  static void watch_rate(const CameraLoad& load, Seconds elapsed, History& history);
  std::vector<Camera> in_shedding_order(std::span<const CameraLoad> loads);
  Waiting waiting_for(Resource resource, const DeviceLoad& device, std::span<const Camera> cameras) const;
  Patience patience_for(Resource resource, const DeviceLoad& device, const Waiting& waiting) const;
  double use_of(Resource resource, const DeviceLoad& device, std::span<const Camera> cameras) const;
  static Seconds time_decoding(Resource resource, std::span<const Camera> cameras);
  void apply(Limit& limit, Instant now, const DeviceLoad& device, std::span<const Camera> cameras,
             std::vector<CameraDemand>& demands);
  void take_turns(Instant now, std::span<const Camera> cameras, std::span<const CameraDemand> demands);

  bool on_cpu_;  // where decoding and analysis compete for the same cores
  int decode_engines_;
  int threads_;
  std::vector<Limit> limits_;
  std::map<std::string, History> histories_;
  std::int64_t places_ = 0;
  int starting_intervals_ = 0;  // left of the latest camera's start
};

}  // namespace ocelli
