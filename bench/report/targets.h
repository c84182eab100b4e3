#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/report/record.h"

namespace ocelli::bench {

// The project's goals for a Hopper GPU. Each is a ratio of two figures of one run; higher is better.
struct Target {
  std::string name;
  double goal = 0;
  std::optional<double> measured;  // empty if the run lacks either figure
  std::string note;

  const char* verdict() const {
    if (!measured) return "not measured";
    return *measured >= goal ? "met" : "missed";
  }
};

std::vector<Target> judge_targets(const Records& records);

}  // namespace ocelli::bench
