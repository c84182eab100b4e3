#include "cuda/device.h"

#include <algorithm>

#include "cuda/batch/batch_runner.h"
#include "cuda/batch/gpu_model.h"
#include "cuda/correlator.h"
#include "cuda/detector/detector.h"
#include "cuda/nvdec/hardware_caps.h"
#include "cuda/nvdec/load_meter.h"
#include "cuda/nvdec/nvdec_decoder.h"
#include "cuda/nvdec/sharing_check.h"
#include "cuda/runtime/check.h"
#include "cuda/runtime/gpu.h"
#include "cuda/tuning.h"

namespace ocelli::cuda {
namespace {

// The workspace takes 16 bytes for each pixel of a batch, so this gives it 3% of a large GPU's memory. Past
// about a hundred 1080p frames, launches no longer show in a batch's time.
BatchLimits limits_for(const Gpu& gpu) {
  constexpr std::int64_t largest_frame = Size{max_picture_side, max_picture_side}.pixels();
  return {.frames = 4096,
          .pixels =
              std::clamp(static_cast<std::int64_t>(gpu.memory_bytes / 512), largest_frame, 4 * largest_frame),
          .in_flight = 3};
}

// Decoded pictures wait here for a few milliseconds, and for longer when the host holds up the scheduler. It
// takes what the engines decode within the latency budget, so that no frame is lost that could be in time.
std::size_t device_ring_bytes(const Gpu& gpu, int decode_engines) {
  constexpr std::size_t bytes_per_engine = std::size_t{640} << 20;
  return std::max(std::min(gpu.memory_bytes / 16, decode_engines * bytes_per_engine), std::size_t{256} << 20);
}

DeviceInfo describe(const Gpu& gpu) {
  DeviceInfo info{.kind = DeviceKind::cuda, .id = gpu.uuid, .name = gpu.name, .driver = gpu.driver};
  describe_decoders(info);
  return info;
}

class CudaAnalyzer final : public Analyzer {
 public:
  CudaAnalyzer(const Gpu& gpu, const Tuning& tuning, MemoryPool& pool, PinnedRing& host_frames)
      : gpu_(gpu), tuning_(tuning), pool_(pool), runner_(limits_for(gpu), host_frames) {}

  BatchLimits limits() const override { return limits_for(gpu_); }

  void check(const AnalysisSettings& settings) const override {
    if (lay_out(filter_kernel(settings.filter), tuning_.fft_from_weights).shape.path != FilterPath::fft)
      return;
    gpu_.use();
    runner_.fft();
  }

  std::size_t model_bytes(const ModelShape& shape) const override { return GpuModel::bytes(shape); }

  std::unique_ptr<Model> create_model(const ModelShape& shape) override {
    gpu_.use();
    return std::make_unique<GpuModel>(shape, pool_, runner_.compute_stream(), tuning_.fft_from_weights);
  }

  void submit(std::span<const FrameJob> jobs, Scope scope) override {
    gpu_.use();
    runner_.submit(jobs, scope);
  }
  bool finished() override { return runner_.finished(); }
  void collect(BatchResult& result) override { runner_.collect(result); }

  std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails,
                                        float min_correlation) override {
    return correlate_timed(thumbnails, min_correlation, 1).pairs;
  }
  CorrelationResult correlate_timed(std::span<const std::uint8_t> thumbnails, float min_correlation,
                                    int rounds) const {
    gpu_.use();
    return correlate_all(thumbnails, min_correlation, pool_, gpu_.multiprocessors, rounds);
  }

 private:
  const Gpu& gpu_;
  const Tuning tuning_;
  MemoryPool& pool_;
  BatchRunner runner_;
};

class NvdecFactory final : public DecoderFactory {
 public:
  NvdecFactory(const Gpu& gpu, const DeviceInfo& info, FrameRing& device_ring)
      : DecoderFactory(info), gpu_(gpu), info_(info), device_ring_(device_ring) {}

  DecoderUse use() const override { return sessions_.use(); }
  std::optional<double> load() const override { return decoder_meter_.read(); }

  void check_sharing(std::span<const std::vector<AccessUnit>> clips) override {
    if (info_.decode_engines == 0) throw Error(ErrorCode::unsupported, info_.no_hardware_decoding);
    gpu_.use();
    cuda::check_sharing(sessions_, clips, device_ring_);
  }

  int probe_limit(const std::stop_token& stop, const Rest& rest) override {
    gpu_.use();
    return info_.decode_engines > 0 ? sessions_.probe_limit(stop, rest) : 0;
  }

 private:
  std::unique_ptr<Decoder> make(const StreamFormat& format, bool shared) override {
    return open_nvdec_decoder(sessions_, format.codec, shared);
  }

  const Gpu& gpu_;
  const DeviceInfo& info_;
  FrameRing& device_ring_;
  SessionPool sessions_{gpu_.ordinal, info_.decoder_caps};
  const LoadMeter decoder_meter_{gpu_.uuid};
};

class CudaDevice : public Device {
 public:
  CudaDevice(Gpu gpu, const DeviceOptions& options, const Tuning& tuning)
      : gpu_(std::move(gpu)),
        info_(describe(gpu_)),
        detector_(options.network ? open_detector(gpu_, options.network, tuning) : nullptr),
        pool_(gpu_.ordinal),
        host_frames_(options.ring_bytes, tuning.transfer),
        device_frames_(device_ring_bytes(gpu_, info_.decode_engines)),
        device_ring_(device_frames_.span(), Memory::device),
        decoders_(gpu_, info_, device_ring_),
        analyzer_(gpu_, tuning, pool_, host_frames_) {}
  ~CudaDevice() override { cudaSetDevice(gpu_.ordinal); }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  const DeviceInfo& info() const override { return info_; }

  DeviceMemory memory() const override {
    gpu_.use();
    std::size_t free = 0;
    std::size_t total = 0;
    cuda::check(cudaMemGetInfo(&free, &total));
    return {total, free + pool_.spare_bytes(), allocation_count()};
  }

  FrameRing& ring(Memory memory) override {
    return memory == Memory::host ? host_frames_.ring() : device_ring_;
  }

  Analyzer& analyzer() override { return analyzer_; }
  DecoderFactory& decoders() override { return decoders_; }
  Detector* detector() override { return detector_.get(); }

 private:
  const Gpu gpu_;
  const DeviceInfo info_;
  std::unique_ptr<Detector> detector_;
  MemoryPool pool_;
  PinnedRing host_frames_;
  DeviceBuffer<std::uint8_t> device_frames_;
  FrameRing device_ring_;
  NvdecFactory decoders_;
  CudaAnalyzer analyzer_;
};

}  // namespace

std::unique_ptr<Device> open_device(int ordinal, const DeviceOptions& options, const Tuning& tuning) {
  return std::make_unique<CudaDevice>(Gpu::open(ordinal), options, tuning);
}

std::unique_ptr<Device> open_device(int ordinal, const DeviceOptions& options) {
  return open_device(ordinal, options, Tuning{});
}

Seconds time_correlation(Device& device, std::span<const std::uint8_t> thumbnails, float min_correlation) {
  constexpr int rounds = 10;
  return dynamic_cast<CudaAnalyzer&>(device.analyzer())
      .correlate_timed(thumbnails, min_correlation, rounds)
      .kernel_time;
}

}  // namespace ocelli::cuda
