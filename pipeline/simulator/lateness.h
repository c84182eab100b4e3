#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "pipeline/simulator/simulator.h"

namespace ocelli {

// Counts frames, and keeps their lateness over a sliding window in constant memory. The 99th percentile is
// rounded up, by at most a tenth. Any thread may call it.
class Lateness {
 public:
  enum class Fate { sent, dropped };

  explicit Lateness(std::chrono::seconds window) : seconds_(window.count() + 1) {}

  void record(Instant now, Seconds late, Fate fate);
  // All but `playing`.
  SimulatorStatus status(Instant now) const;

 private:
  using Buckets = std::array<std::uint32_t, 160>;
  struct Second {
    std::int64_t number = -1;
    Buckets buckets{};
    Seconds max{};
  };

  mutable std::mutex mutex_;  // taken last
  std::vector<Second> seconds_;
  SimulatorStatus totals_;
};

}  // namespace ocelli
