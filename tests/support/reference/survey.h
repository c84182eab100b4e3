#pragma once

#include "vision/bit_plane.h"
#include "vision/frame.h"
#include "vision/survey.h"

namespace ocelli::reference {

// `analysed` is `source` shrunk by `factor` and filtered; only its luma is read. The planes have its size.
Survey take_survey(FrameView source, int factor, FrameView analysed, const BitPlane& edges,
                   const BitPlane& mask);

}  // namespace ocelli::reference
