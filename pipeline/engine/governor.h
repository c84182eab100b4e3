#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "pipeline/engine/feed.h"
#include "pipeline/engine/shed_policy.h"

namespace ocelli {

// Measures an engine's feeds on a thread of its own, and has them shed what the policy decides.
class Governor {
 public:
  // Since the engine started.
  struct Totals {
    Seconds idle{};  // of the scheduler
    BatchTimings timings;
  };
  struct Probes {
    std::function<std::vector<std::shared_ptr<Feed>>()> feeds;
    std::function<Totals()> totals;
  };

  Governor(const DeviceInfo& device, Probes probes);

 private:
  void run(const std::stop_token& stop);
  void govern(Instant now, const DeviceLoad& device);

  const Probes probes_;
  ShedPolicy policy_;
  std::jthread thread_;
};

}  // namespace ocelli
