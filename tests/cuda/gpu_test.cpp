#include "tests/cuda/gpu_test.h"

#include <cstdlib>

#include "tests/conformance/test_device.h"
#include "vision/error.h"

namespace ocelli::testing {

std::unique_ptr<Device> open_gpu(const DeviceOptions& options, const cuda::Tuning& tuning) {
  try {
    return cuda::open_device(0, options, tuning);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable || secure_getenv("OCELLI_REQUIRE_GPU")) throw;
    return nullptr;
  }
}

std::unique_ptr<Device> open_test_device(const DeviceOptions& options) {
  return open_gpu(options);
}

}  // namespace ocelli::testing
