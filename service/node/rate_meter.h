#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/engine/status.h"

namespace ocelli {

struct StreamRates {
  double fps = 0;
  double bits_per_frame = 0;
  // Otherwise the stream has only just begun, and may be catching up with what its camera had buffered.
  bool sustained = false;
};

// Works out what one connection of a camera sends from its counters. One thread at a time.
class RateMeter {
 public:
  // Call it about once a second. It gives a first reading after 5 s, and sustained ones from 25 s on.
  std::optional<StreamRates> add(const FrameCounters& frames, Instant now);

 private:
  struct Count {
    Instant time;
    std::uint64_t frames = 0;
    std::uint64_t bytes = 0;
  };

  static StreamRates between(const Count& from, const Count& to);

  std::optional<Instant> began_;
  std::optional<Count> start_;  // of the early readings
  std::optional<Count> older_;  // the starts of the latest two windows
  std::optional<Count> newer_;
};

}  // namespace ocelli
