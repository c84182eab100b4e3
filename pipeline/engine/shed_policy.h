#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "pipeline/engine/camera_load.h"
#include "pipeline/engine/ration.h"
#include "pipeline/engine/throttle.h"
#include "vision/device.h"

namespace ocelli {

// Decides what each camera of a device gives up in an overload. It reads no clock and touches no camera. One
// thread at a time.
class ShedPolicy {
 public:
  static constexpr std::chrono::milliseconds interval{500};
  // After this long at keyframes, a camera changes places with another of its priority.
  static constexpr std::chrono::seconds turn_length{60};

  explicit ShedPolicy(const DeviceInfo& device);

  // Call it every `interval` with the streaming cameras. The grants are in their order.
  std::vector<Grant> decide(Instant now, const DeviceLoad& device, std::span<const CameraLoad> cameras);

 private:
  // The CPU device has only `cores`, for which decoding and analysis compete; a GPU has the others.
  enum class Choke { hardware_decoding, software_decoding, link, analysis, cores };

  struct Limit {
    Choke choke = Choke::cores;
    Resource resource = Resource::host_cpu;
    Throttle throttle;
    int ceiling = 0;  // no priority above it is shed
    int short_intervals = 0;
  };
  struct History {
    std::int64_t place = 0;  // among equals, the lowest goes to keyframes first
    std::optional<Instant> turn_began;
    double fps = 0;  // follows the measured rate only where that really changes
    // Intervals in a row for which it was behind.
    int decode_behind = 0;
    int analysis_behind = 0;
  };
  struct Member {
    const CameraLoad* load = nullptr;
    History* history = nullptr;
  };
  // The cameras that wait for a resource, taken together.
  struct Distress {
    std::optional<int> priority;  // the highest
    StageLoad frames;

    void add(int of_priority, const StageLoad& stage);
    bool lasting() const;
  };

  std::vector<Member> enrol(std::span<const CameraLoad> cameras);
  Distress distress_at(Choke choke, const DeviceLoad& device, std::span<const Member> members) const;
  double use_of(Choke choke, const DeviceLoad& device, std::span<const Member> members) const;
  static void price(Choke choke, const CameraLoad& camera, Appetite& appetite);
  void apply(Limit& limit, Instant now, const DeviceLoad& device, std::span<const Member> members,
             std::vector<Appetite>& appetites);
  void take_turns(Instant now, std::span<const Member> members, std::span<const Appetite> appetites);

  int decode_engines_;
  int threads_;
  std::vector<Limit> limits_;
  std::map<std::string, History> histories_;
  std::int64_t places_ = 0;
  int starting_intervals_ = 0;  // left of the latest camera's start
};

}  // namespace ocelli
