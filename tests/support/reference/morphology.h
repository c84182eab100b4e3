#pragma once

#include "vision/bit_plane.h"
#include "vision/settings.h"

namespace ocelli::reference {

// The opening, then the closing. What lies outside the picture neither erodes nor dilates.
BitPlane clean(const BitPlane& mask, const MorphologySettings& settings);

}  // namespace ocelli::reference
