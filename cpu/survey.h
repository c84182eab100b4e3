#pragma once

#include <memory>

#include "cpu/mask.h"
#include "vision/frame.h"
#include "vision/result.h"

namespace ocelli::cpu {

// Equal to reference::take_survey().
std::shared_ptr<const Survey> take_survey(FrameView source, int factor, FrameView analysed, const Mask& edges,
                                          const Mask& mask);

}  // namespace ocelli::cpu
