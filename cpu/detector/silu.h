#pragma once

#include <span>

namespace ocelli::cpu {

// x / (1 + exp(-x)) of each. `to` may be the same as `from`.
void silu(std::span<const float> from, float* to);

}  // namespace ocelli::cpu
