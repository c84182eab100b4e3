#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vision/decoder.h"

namespace ocelli {

inline constexpr int max_simulated_cameras = 10000;

// The same loop as a camera's other stream, to within a frame: see prepare_two_streams().
struct MainClip {
  std::vector<AccessUnit> units;
  MediaTime start{};  // the moment of the other stream's loop that its first picture shows
};

struct SimulatorOptions {
  int cameras = 1;
  std::string listen = "127.0.0.1:8554";  // port 0 takes a free one
  std::chrono::seconds window{20};        // over which lateness is reported
};

struct SimulatorStatus {
  int playing = 0;  // streams being sent, one for each client
  // Since the start. A camera drops frames, up to its next keyframe, when its client is two seconds behind.
  std::uint64_t sent = 0;
  std::uint64_t dropped = 0;
  // Over the latest window, from when a frame was due until it was sent or dropped.
  Seconds lateness_p99{};
  Seconds lateness_max{};
};

// Serves a clip in a loop as RTSP cameras /cam1 to /camN, paced by the clock, with continuous timestamps.
// Each camera is at its own point in the clip, so that neither keyframes nor frames coincide. Its main
// stream, /camN/main, shows the same moment on another RTP clock. Any thread may call it.
class Simulator {
 public:
  // `clip` is of a known codec and starts with a keyframe: see prepare_clip(). Throws
  // invalid_argument for bad options and `unavailable` when it cannot listen.
  Simulator(std::vector<AccessUnit> clip, const SimulatorOptions& options,
            std::optional<MainClip> main = std::nullopt);
  ~Simulator();

  int port() const;
  std::string uri(int camera) const;  // counted from 1
  std::string main_uri(int camera) const { return uri(camera) + "/main"; }
  SimulatorStatus status() const;
  // Of its threads, by which it can be told from the rest of the process.
  Seconds cpu_time() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
