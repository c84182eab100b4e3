#pragma once

#include <set>

#include "pipeline/simulator/simulator.h"

namespace ocelli {

// A simulator whose CPU time can be told from the rest of the process's. No other thread may be started while
// it is constructed.
class MeteredSimulator {
 public:
  MeteredSimulator(std::vector<AccessUnit> clip, const SimulatorOptions& options);

  const Simulator* operator->() const { return &simulator_; }
  Seconds cpu_time() const;

 private:
  std::set<int> threads_;  // those of the process before the simulator's, and then only the simulator's
  Simulator simulator_;
};

}  // namespace ocelli
