#pragma once

#include <memory>

#include "vision/detector.h"
#include "vision/network/network.h"

namespace ocelli::cpu {

// Up to `threads` callers each run one look at a time, on their own thread.
std::unique_ptr<Detector> open_detector(std::shared_ptr<const Network> network, int threads);

}  // namespace ocelli::cpu
