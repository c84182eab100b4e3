#pragma once

#include "cpu/mask.h"
#include "vision/settings.h"

namespace ocelli::cpu {

// Opens, then closes, `mask`.
void clean(Mask& mask, const MorphologySettings& settings, Mask& scratch);

}  // namespace ocelli::cpu
