#include <gmock/gmock.h>

#include "cpu/device.h"
#include "pipeline/media/synthetic_clip.h"
#include "service/cli/command_line.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

constexpr Size fatal_size{208, 112};

// The CPU device, lost at the first frame of a size that calibration does not use.
class FailingDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return real_->info(); }
  DeviceMemory memory() const override { return real_->memory(); }
  BatchLimits limits() const override { return real_->limits(); }
  FrameRing& ring(Memory memory) override { return real_->ring(memory); }
  std::unique_ptr<Decoder> open_decoder(const StreamFormat& format) override {
    return real_->open_decoder(format);
  }
  void check(const AnalysisSettings& settings) const override { real_->check(settings); }
  std::size_t model_bytes(const ModelShape& shape) const override { return real_->model_bytes(shape); }
  std::unique_ptr<Model> create_model(const ModelShape& shape) override { return real_->create_model(shape); }
  void submit(std::span<const FrameJob> jobs, Scope scope) override {
    if (jobs.front().frame.layout.size == fatal_size)
      throw Error(ErrorCode::device_failed, "fell off the bus");
    real_->submit(jobs, scope);
  }
  bool finished() override { return real_->finished(); }
  void collect(BatchResult& result) override { real_->collect(result); }
  std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails, float least) override {
    return real_->correlate(thumbnails, least);
  }

 private:
  std::unique_ptr<Device> real_ = cpu::open_device({.ring_bytes = std::size_t{64} << 20});
};

TEST(ServeCommandDeathTest, ALostDeviceEndsTheServiceWithAFailure) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto serve = [] {
    const TempDir folder;
    const SyntheticScene scene({.size = fatal_size});
    write_scene(folder / "walk.mp4", scene, 10, encoding_of(scene));
    std::filesystem::create_directories(OCELLI_CALIBRATION_DIR);
    create_directory_symlink(OCELLI_CALIBRATION_DIR, folder / "calibration");
    const auto config = folder.write("ocelli.yaml", R"(
{grpc: "127.0.0.1:0", http: "127.0.0.1:0", state: ., media_root: .,
 cameras: [{id: a, uri: walk.mp4, force: true}]})");
    const std::array arguments = {"ocelli", "serve", "--config", config.c_str()};
    return run_command_line(arguments.size(), arguments.data(), [](const DeviceChoice&) {
      return ChosenDevice{std::make_unique<FailingDevice>()};
    });
  };
  EXPECT_EXIT(std::_Exit(serve()), ::testing::ExitedWithCode(1), "fell off the bus");
}

}  // namespace
}  // namespace ocelli::testing
