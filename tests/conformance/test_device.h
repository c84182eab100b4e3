#pragma once

#include <memory>

#include "vision/device.h"

namespace ocelli::testing {

// Defined by each program that runs the conformance suite. Null skips the suite. The host
// ring must hold the largest frame. Tests whose names start with `Large` are too slow for a sanitizer:
// --gtest_filter=-*.Large* leaves them out.
std::unique_ptr<Device> open_test_device(const DeviceOptions& options = {});

}  // namespace ocelli::testing
