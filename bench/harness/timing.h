#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "vision/time.h"

namespace ocelli::bench {

inline constexpr int samples_per_cell = 5;
inline constexpr int longest_cell = 3;  // times its length: slow work is sampled no further

double median(std::vector<double> samples);

// The median time of one unit of work, where `run(n)` does n units and returns once they are done. Samples
// grow until they fill `cell`; work that takes several cells is sampled fewer times. Warming up is the
// caller's business.
double seconds_each(Seconds cell, const std::function<void(std::int64_t)>& run);

}  // namespace ocelli::bench
