#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pipeline/engine/status.h"

namespace ocelli {

// Counts latencies in bins that grow by a sixth, from 0.1 ms to about 6 s.
class LatencyHistogram {
 public:
  void add(Seconds latency);
  LatencyHistogram& operator+=(const LatencyHistogram& other);
  Seconds quantile(double share) const;

 private:
  std::array<std::uint32_t, 72> bins_{};
};

// What happened to the frames that the settings asked for.
struct Tally {
  std::uint64_t analysed = 0;
  std::uint64_t dropped = 0;
  std::uint64_t shed = 0;
  std::uint64_t late = 0;  // analysed, but over the latency budget
  LatencyHistogram latencies;

  Tally& operator+=(const Tally& other);
  double analysed_ratio() const;
};

struct WindowSummary {
  bool whole = false;  // the camera has been warm for all of the window
  Tally tally;
  Seconds lag_growth{};
};

// As received. Both are 0 until a whole second has been seen.
struct ReceivedRates {
  double fps = 0;
  double bits_per_second = 0;
};

// One camera's latest seconds. One thread at a time; `now` never runs backwards.
class RealTimeWindow {
 public:
  static constexpr std::chrono::seconds warm_up{2};

  RealTimeWindow(std::chrono::seconds length, Seconds latency_budget);

  // Forgets everything. Warm-up starts again with the next frame that is analysed or dropped.
  void restart();
  void received(Instant now, std::size_t bytes);
  void dropped(Instant now);
  void shed(Instant now);
  // `lag` is the frame's arrival less its media time, from any fixed origin. For the part of its latency that
  // is `reordering`, it waited for later frames to arrive. No machine could shorten that, so it is never late
  // for it.
  void analysed(Instant now, Seconds latency, Seconds lag, Seconds reordering = {});

  // Over whole seconds, so without the current one.
  WindowSummary summary(Instant now) const;
  ReceivedRates rates(Instant now) const;

 private:
  struct Second {
    std::int64_t number = -1;
    Tally tally;
    std::optional<Seconds> least_lag;
    std::uint64_t received = 0;
    std::uint64_t received_bytes = 0;
  };

  Second& at(Instant now);
  Tally& tally_at(Instant now);

  Seconds latency_budget_;
  std::vector<Second> seconds_;
  std::optional<std::int64_t> first_received_;
  std::optional<std::int64_t> first_warm_;
};

// The definition of real time, for one camera and for all the cameras of a device.
RealTimeStatus judge_camera(const WindowSummary& camera, Seconds latency_budget);
RealTimeStatus judge_device(std::span<const WindowSummary> cameras, Seconds latency_budget);

}  // namespace ocelli
