#include "cuda/runtime/gpu.h"

#include <fmt/core.h>

#include <fstream>

#include "cuda/kernels/probe.h"
#include "cuda/runtime/check.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

std::string cuda_version(int number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

[[noreturn]] void unavailable(const std::string& cause) {
  throw Error(ErrorCode::unavailable, "no usable GPU: " + cause);
}

[[noreturn]] void unusable(const std::string& cause) {
  throw Error(ErrorCode::failed_precondition, "no usable GPU: " + cause);
}

// Returns the newest CUDA version that the driver runs.
int require_gpu(int ordinal) {
  int supported = 0;
  cudaDriverGetVersion(&supported);
  if (supported == 0) unavailable("NVIDIA's driver is not installed, or not passed to this container");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    unusable(fmt::format("the driver runs CUDA {}, and this build needs {}; update NVIDIA's driver",
                         cuda_version(supported), cuda_version(CUDART_VERSION)));
  }
  if (status == cudaErrorNoDevice) unavailable(cudaGetErrorString(status));
  if (status != cudaSuccess) unusable(cudaGetErrorString(status));
  if (ordinal < 0 || ordinal >= count)
    unavailable(fmt::format("there is no GPU {} among {}", ordinal, count));
  return supported;
}

std::string driver_version(int supported) {
  std::string version;
  if (std::ifstream("/sys/module/nvidia/version") >> version) return version;
  return "CUDA " + cuda_version(supported);
}

std::string to_text(const cudaUUID_t& uuid) {
  std::string text;
  for (int i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

}  // namespace

Gpu Gpu::open(int ordinal) {
  const int supported = require_gpu(ordinal);
  // Dozens of decoding threads wait for the GPU; by default each would spin on a core.
  const cudaError_t status =
      cudaInitDevice(ordinal, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid);
  if (status != cudaSuccess) unusable(cudaGetErrorString(status));
  check(cudaSetDevice(ordinal));

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal));
  if (!has_kernels()) {
    unusable(fmt::format(
        "this build has no kernels for the {} (sm_{}{}); a default build has them from Turing (sm_75) on",
        properties.name, properties.major, properties.minor));
  }
  return {ordinal,
          to_text(properties.uuid),
          properties.name,
          driver_version(supported),
          properties.totalGlobalMem,
          properties.multiProcessorCount};
}

void Gpu::use() const {
  check(cudaSetDevice(ordinal));
}

}  // namespace ocelli::cuda
