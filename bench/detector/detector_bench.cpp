// Looks a second through the whole detector, from frames of 1080p to boxes, as JSON.
#include <fmt/core.h>

#include <future>
#include <nlohmann/json.hpp>

#include "bench/harness/footage.h"
#include "bench/harness/timing.h"
#include "bench/options.h"
#include "cpu/device.h"
#include "cuda/runtime/check.h"
#include "cuda/tuning.h"
#include "vision/network/onnx.h"

namespace ocelli::bench {
namespace {

constexpr Seconds cell{0.5};
constexpr int frames = 64;  // more than the GPU's cache holds

std::vector<FrameSlot> load(Device& device, Memory memory, std::span<const Image> footage) {
  std::vector<FrameSlot> slots;
  for (int i = 0; i < frames; ++i) {
    const Image& frame = footage[i % footage.size()];
    slots.push_back(device.ring(memory).acquire(frame.layout()));
    if (memory == Memory::host) {
      copy_frame(frame.view(), slots.back().view());
    } else {
      cuda::check(cudaMemcpy(slots.back().view().data, frame.view().data, frame.layout().bytes(),
                             cudaMemcpyHostToDevice));
    }
  }
  return slots;
}

// Whole frames and crops in turn.
double looks_per_second(Detector& detector, const std::vector<FrameSlot>& slots, int batch, int threads) {
  const auto calls = [&](std::int64_t count) {
    std::vector<LookJob> jobs(batch);
    for (std::int64_t look = 0; look < count * batch;) {
      for (LookJob& job : jobs) {
        job = {slots[look % frames].view(),
               look % 2 == 0 ? Box{0, 0, full_hd.width, full_hd.height} : Box{800, 100, 700, 700}};
        ++look;
      }
      detector.detect(jobs);
    }
  };
  const auto run = [&](std::int64_t count) {
    std::vector<std::future<void>> running(threads);
    for (auto& thread : running) thread = std::async(std::launch::async, calls, count);
    for (auto& thread : running) thread.get();
  };
  run(1);
  return threads * batch / seconds_each(cell, run);
}

nlohmann::ordered_json measure(const std::filesystem::path& model, const std::filesystem::path& clip) {
  Footage footage(clip);
  const DeviceOptions options{.threads = 1, .network = load_network(model)};
  nlohmann::ordered_json rates;
  nlohmann::ordered_json result;
  for (const bool own_depthwise : {true, false}) {
    const auto gpu = cuda::open_device(0, options, {.depthwise_kernel = own_depthwise});
    Detector& detector = *gpu->detector();
    const DetectorInfo& info = detector.info();
    result = {
        {"gpu", gpu->info().name}, {"input", {info.input.width, info.input.height}}, {"batch", info.batch}};
    const auto slots = load(*gpu, Memory::device, footage.at(full_hd));
    rates[own_depthwise ? "gpu" : "gpu, depthwise by cuDNN"] =
        looks_per_second(detector, slots, info.batch, info.in_flight);
    if (!own_depthwise) continue;
    for (int batch = 1; batch < info.batch; batch *= 4)
      rates[fmt::format("gpu, batches of {}", batch)] =
          looks_per_second(detector, slots, batch, info.in_flight);
    rates["gpu, frames on the host"] =
        looks_per_second(detector, load(*gpu, Memory::host, footage.at(full_hd)), info.batch, info.in_flight);
  }
  const auto cpu = cpu::open_device(options);
  rates["one core"] = looks_per_second(*cpu->detector(), load(*cpu, Memory::host, footage.at(full_hd)), 1, 1);
  result["looks_per_second"] = rates;
  return result;
}

}  // namespace
}  // namespace ocelli::bench

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("give a model and a clip");
    fmt::print("{}\n", ocelli::bench::measure(argv[1], argv[2]).dump(2));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ocelli_detector_bench: %s\n", error.what());
    return 1;
  }
}
