#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "cpu/device.h"

namespace ocelli::testing {

// The CPU device, with hooks that watch it, hold it up or make it fail. Set them before it is used.
class WatchedDevice : public Device, public Analyzer, public DecoderFactory {
 public:
  WatchedDevice() : DecoderFactory(claimed_info) {}

  std::function<void(std::span<const FrameJob>)> before_submit = [](auto) {};
  std::function<void(const ModelShape&)> before_create_model = [](const auto&) {};
  std::function<std::unique_ptr<Decoder>(const StreamFormat&)> hardware_decoder;
  std::function<std::unique_ptr<Decoder>(const StreamFormat&)> shared_decoder;  // the same, unless it is set
  Detector* given_detector = nullptr;
  std::unique_ptr<Device> real = cpu::open_device({.threads = 1});
  DeviceInfo claimed_info = real->info();
  std::atomic<int> models_created = 0;

  const DeviceInfo& info() const override { return claimed_info; }
  DeviceMemory memory() const override { return real->memory(); }
  BatchLimits limits() const override { return real->analyzer().limits(); }
  // A pretended hardware decoder's pictures go to the host too.
  FrameRing& ring(Memory) override { return real->ring(Memory::host); }
  Analyzer& analyzer() override { return *this; }
  DecoderFactory& decoders() override { return *this; }
  Detector* detector() override { return given_detector; }
  std::unique_ptr<Decoder> make(const StreamFormat& format, bool shared) override {
    if (shared && shared_decoder) return shared_decoder(format);
    return hardware_decoder(format);
  }
  void check(const AnalysisSettings& settings) const override { real->analyzer().check(settings); }
  std::size_t model_bytes(const ModelShape& shape) const override {
    return real->analyzer().model_bytes(shape);
  }
  std::unique_ptr<Model> create_model(const ModelShape& shape) override {
    before_create_model(shape);
    ++models_created;
    return real->analyzer().create_model(shape);
  }
  void submit(std::span<const FrameJob> jobs, Scope scope) override {
    before_submit(jobs);
    real->analyzer().submit(jobs, scope);
  }
  bool finished() override { return real->analyzer().finished(); }
  void collect(BatchResult& result) override { real->analyzer().collect(result); }
  std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails, float least) override {
    return real->analyzer().correlate(thumbnails, least);
  }
};

}  // namespace ocelli::testing
