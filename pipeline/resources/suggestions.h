#pragma once

#include <string>

#include "pipeline/resources/mix.h"

namespace ocelli {

// One change, to every group that it applies to, and what the model says of it.
struct Suggestion {
  std::string change;
  int devices = 0;
  MixFill fill;
};

// The changes with which noticeably more cameras fit a device, the best first.
std::vector<Suggestion> suggest_changes(const Machine& machine, std::span<const CameraGroup> mix,
                                        double headroom);

}  // namespace ocelli
