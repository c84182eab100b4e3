#include <fmt/core.h>

#include "cpu/device.h"
#include "pipeline/base/interrupt_cores.h"
#include "service/cli/command_line.h"
#include "service/config/gpu_presence.h"
#include "service/node/heap.h"
#include "vision/error.h"

#ifdef OCELLI_CUDA
#include "cuda/device.h"
#endif

namespace ocelli {
namespace {

std::unique_ptr<Device> open_gpu([[maybe_unused]] const DeviceChoice& choice) {
#ifdef OCELLI_CUDA
  auto gpu = cuda::open_device(choice.gpu, choice.options);
  leave_cores_to_gpu_interrupts();
  return gpu;
#else
  throw Error(ErrorCode::unavailable, "this program was built without CUDA");
#endif
}

// A program without CUDA, such as that of the CPU's image, is not meant for a GPU that it has not been given.
bool gpu_in_sight() {
#ifdef OCELLI_CUDA
  return gpu_has_device_file() || gpu_is_on_the_bus();
#else
  return gpu_has_device_file();
#endif
}

ChosenDevice open_device(const DeviceChoice& choice) {
  std::string no_gpu;
  if (choice.kind != DeviceKind::cpu) {
    try {
      auto gpu = open_gpu(choice);
      const DeviceInfo& info = gpu->info();
      return {std::move(gpu), fmt::format("using cuda: {} ({}), driver {}", info.name, info.id, info.driver)};
    } catch (const Error& error) {
      if (choice.options.network && error.code() == ErrorCode::unsupported)
        throw Error(error.code(), fmt::format("the GPU cannot run the model: {}", error.what()));
      // A GPU that is there and fails is not a reason to carry on quietly without it.
      if (choice.kind) throw Error(error.code(), fmt::format("cannot use the cuda device: {}", error.what()));
      if (!gpus_are_hidden() && (error.code() != ErrorCode::unavailable || gpu_in_sight())) {
        throw Error(error.code(), fmt::format("this machine has an NVIDIA GPU that cannot be used: {}. To "
                                              "run on the CPU, give --device cpu",
                                              error.what()));
      }
      no_gpu = fmt::format("; {}", error.what());
    }
  }
  auto cpu = cpu::open_device(choice.options);
  const DeviceInfo& info = cpu->info();
  return {std::move(cpu), fmt::format("using cpu: {}, {} threads{}", info.name, info.threads, no_gpu)};
}

}  // namespace
}  // namespace ocelli

int main(int argc, char** argv) {
  ocelli::tune_heap();
  return ocelli::run_command_line(argc, argv, ocelli::open_device);
}
