#pragma once

#include <memory>

#include "cuda/runtime/gpu.h"
#include "cuda/tuning.h"
#include "vision/detector.h"

namespace ocelli::cuda {

// The GPU must be current, and outlive it.
std::unique_ptr<Detector> open_detector(const Gpu& gpu, std::shared_ptr<const Network> network,
                                        const Tuning& tuning);

}  // namespace ocelli::cuda
