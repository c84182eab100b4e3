#include "cpu/device.h"

#include <fmt/core.h>
#include <hwy/aligned_allocator.h>

#include <fstream>
#include <new>
#include <opencv2/core/utility.hpp>

#include "cpu/batch_queue.h"
#include "cpu/camera_model.h"
#include "cpu/correlation.h"
#include "cpu/detector/detector.h"
#include "vision/host.h"

namespace ocelli::cpu {
namespace {

// A thread needs some 10 ms for this many pixels, 20 with `robust` and 40 with `mog2`, so a full batch stays
// well inside a latency budget of 200 ms.
constexpr std::int64_t pixels_per_thread = Size{1920, 1088}.pixels();
constexpr int frames_per_thread = 64;

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

// Left untouched, so that only the part of the ring in use becomes resident.
hwy::AlignedFreeUniquePtr<std::uint8_t[]> reserve_ring(std::size_t bytes) {
  auto block = hwy::AllocateAligned<std::uint8_t>(bytes);
  if (!block) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("no memory for a frame ring of {} MiB", bytes >> 20));
  }
  return block;
}

class CpuAnalyzer final : public Analyzer {
 public:
  explicit CpuAnalyzer(int threads) : threads_(threads), batches_(threads) {}

  BatchLimits limits() const override {
    return {frames_per_thread * threads_, pixels_per_thread * threads_, BatchQueue::in_flight};
  }
  void check(const AnalysisSettings& /*settings*/) const override {}
  std::size_t model_bytes(const ModelShape& shape) const override { return CameraModel::bytes(shape); }
  std::unique_ptr<Model> create_model(const ModelShape& shape) override {
    try {
      return std::make_unique<CameraModel>(shape);
    } catch (const std::bad_alloc&) {
      throw Error(ErrorCode::resource_exhausted,
                  fmt::format("no memory for a background model of {} MiB", model_bytes(shape) >> 20));
    }
  }

  void submit(std::span<const FrameJob> jobs, Scope scope) override { batches_.submit(jobs, scope); }
  bool finished() override { return batches_.finished(); }
  void collect(BatchResult& result) override { batches_.collect(result); }

  std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails,
                                        float min_correlation) override {
    return cpu::correlate(thumbnails, min_correlation, threads_);
  }

 private:
  const int threads_;
  BatchQueue batches_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const DeviceOptions& options, int threads)
      : info_{.id = "cpu", .name = processor_name(), .threads = threads},
        block_(reserve_ring(options.ring_bytes)),
        ring_({block_.get(), options.ring_bytes}, Memory::host),
        analyzer_(threads),
        detector_(options.network ? open_detector(options.network, threads) : nullptr) {}

  const DeviceInfo& info() const override { return info_; }
  DeviceMemory memory() const override { return {}; }
  FrameRing& ring(Memory memory) override {
    if (memory != Memory::host) throw Error(ErrorCode::unsupported, "the CPU device has only host memory");
    return ring_;
  }
  Analyzer& analyzer() override { return analyzer_; }
  DecoderFactory& decoders() override { return decoders_; }
  Detector* detector() override { return detector_.get(); }

 private:
  DeviceInfo info_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> block_;
  FrameRing ring_;
  CpuAnalyzer analyzer_;
  DecoderFactory decoders_{info_};
  std::unique_ptr<Detector> detector_;
};

}  // namespace

std::unique_ptr<Device> open_device(const DeviceOptions& options) {
  cv::setNumThreads(1);  // cameras are what runs in parallel; OpenCV's own pool would compete with ours
  return std::make_unique<CpuDevice>(options, options.threads > 0 ? options.threads : host_threads());
}

}  // namespace ocelli::cpu
