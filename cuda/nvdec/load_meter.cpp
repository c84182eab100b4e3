#include "cuda/nvdec/load_meter.h"

#include "cuda/runtime/shared_library.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

// Declared here, so that building needs no package for three functions. Each returns 0 for success.
struct Nvml {
  using Init = int();
  using FindDevice = int(const char* uuid, void** device);
  using DecoderUtilization = int(void* device, unsigned* percent, unsigned* period_microseconds);

  SharedLibrary library{"libnvidia-ml.so.1", "in a container, add `utility` to NVIDIA_DRIVER_CAPABILITIES"};
  FindDevice* find_device = library.find<FindDevice>("nvmlDeviceGetHandleByUUID");
  DecoderUtilization* decoder_utilization =
      library.find<DecoderUtilization>("nvmlDeviceGetDecoderUtilization");
  bool started = library.find<Init>("nvmlInit_v2")() == 0;
};

// Null where it is missing, or does not start.
const Nvml* nvml() {
  try {
    static const Nvml loaded;
    return loaded.started ? &loaded : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

LoadMeter::LoadMeter(const std::string& uuid) {
  const Nvml* const api = nvml();
  if (!api || api->find_device(("GPU-" + uuid).c_str(), &device_) != 0) device_ = nullptr;
}

std::optional<double> LoadMeter::read() const {
  const Nvml* const api = device_ ? nvml() : nullptr;
  unsigned percent = 0;
  unsigned period = 0;
  if (!api || api->decoder_utilization(device_, &percent, &period) != 0) return std::nullopt;
  return percent / 100.0;
}

}  // namespace ocelli::cuda
