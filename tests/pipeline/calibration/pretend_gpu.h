#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>
#include <vector>

#include "pipeline/media/bitstream.h"
#include "tests/support/pretend_decoder_caps.h"
#include "vision/device.h"

namespace ocelli::testing {

// A GPU of known costs that does no work, for what calibration does only with hardware decoders. Its one
// engine takes H.264 up to 4096 pixels wide.
class PretendGpu : public Device, public Analyzer, public DecoderFactory {
 public:
  static constexpr std::size_t memory_bytes = std::size_t{8} << 30;
  static constexpr std::size_t decoder_bytes = 20 << 20;
  static constexpr double seconds_per_frame = 2e-6;
  static constexpr double seconds_per_pixel = 1e-11;  // analysed; twice with robust, thrice with mog2
  static constexpr double link_bytes_per_second = 1e10;

  explicit PretendGpu(int sessions) : DecoderFactory(info_), sessions_(sessions) {}

  int most_shared_references = 16;
  Detector* given_detector = nullptr;

  int open_decoders() const { return open_decoders_; }
  int probes() const { return probes_; }
  int batches() const { return batches_; }
  void hold_search(bool held) {
    search_held_ = held;
    search_held_.notify_all();
  }

  const DeviceInfo& info() const override { return info_; }
  DeviceMemory memory() const override {
    return {memory_bytes, memory_bytes - open_decoders_ * decoder_bytes};
  }
  BatchLimits limits() const override { return {8, 1 << 24, 1}; }
  FrameRing& ring(Memory memory) override { return memory == Memory::host ? host_ring_ : device_ring_; }
  Analyzer& analyzer() override { return *this; }
  DecoderFactory& decoders() override { return *this; }
  Detector* detector() override { return given_detector; }
  std::unique_ptr<Decoder> make(const StreamFormat& format, bool shared) override;
  DecoderUse use() const override { return {.decoders = open_decoders_, .limit = refused_at_}; }
  void check_sharing(std::span<const std::vector<AccessUnit>> clips) override {
    if (stream_info(clips.front().front()).reference_frames > most_shared_references)
      throw Error(ErrorCode::unsupported, "its pictures differ");
  }
  int probe_limit(const std::stop_token& stop, const Rest& rest) override {
    ++probes_;
    search_held_.wait(true);
    rest(std::chrono::hours(1));
    return stop.stop_requested() ? 0 : refused_at_ = sessions_;
  }
  void check(const AnalysisSettings&) const override {}
  std::size_t model_bytes(const ModelShape& shape) const override { return 4 * shape.analysis().pixels(); }
  std::unique_ptr<Model> create_model(const ModelShape& shape) override {
    return std::make_unique<Model>(shape);
  }
  void submit(std::span<const FrameJob> jobs, Scope scope) override;
  bool finished() override { return true; }
  void collect(BatchResult& result) override { result = {std::vector<FrameResult>(frames_), timings_}; }
  std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t>, float) override { return {}; }

 private:
  class Session;

  // Tests that run at the same time must not see each other's cameras.
  const DeviceInfo info_{.kind = DeviceKind::cuda,
                         .id = "GPU-" + std::to_string(getpid()),
                         .name = "Pretend GPU",
                         .driver = "1",
                         .decode_engines = 1,
                         .decoder_caps = pretend_decoder_caps({Codec::h264})};
  const int sessions_;
  std::atomic<int> open_decoders_ = 0;
  std::atomic<int> refused_at_ = 0;
  std::atomic<int> probes_ = 0;
  std::atomic<bool> search_held_ = false;
  int batches_ = 0;
  std::size_t frames_ = 0;
  BatchTimings timings_;
  std::vector<std::uint8_t> block_ = std::vector<std::uint8_t>(16 << 20);
  FrameRing host_ring_{block_, Memory::host};
  FrameRing device_ring_{block_, Memory::device};  // never written
};

}  // namespace ocelli::testing
