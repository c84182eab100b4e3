#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vision/device.h"

namespace ocelli::cpu {

// As Analyzer::correlate. It starts threads of its own, so that frames never queue behind a long comparison.
std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails, float min_correlation,
                                      int threads);

}  // namespace ocelli::cpu
