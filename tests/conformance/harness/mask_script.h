#pragma once

#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {

// A black frame, then `mask`, whose white pixels are then exactly the foreground of `adaptive`.
inline Script mask_script(const std::string& name, const Frame& mask, const AnalysisSettings& settings) {
  return script(name, {flat(mask->layout().size, 0), mask}, settings, {.mask = true});
}

}  // namespace ocelli::testing
