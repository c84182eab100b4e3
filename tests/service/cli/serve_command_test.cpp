#include <gmock/gmock.h>

#include <thread>

#include "service/cli/command_line.h"
#include "service/cli/process.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli::testing {
namespace {

using ::testing::ExitedWithCode;

// Calibration does not use this size.
constexpr Size camera_size{208, 112};

// Serves one camera on the CPU device, after `prepare` has set its hooks, and returns the exit code.
int serve_on(const std::function<void(WatchedDevice&, const TempDir&)>& prepare) {
  const TempDir folder;
  const SyntheticScene scene({.size = camera_size});
  write_scene(folder / "walk.mp4", scene, 10, encoding_of(scene));
  std::filesystem::create_directories(OCELLI_CALIBRATION_DIR);
  create_directory_symlink(OCELLI_CALIBRATION_DIR, folder / "calibration");
  const auto config = folder.write("ocelli.yaml", R"(
{grpc: "127.0.0.1:0", http: "127.0.0.1:0", state: ., media_root: ., model: none,
 cameras: [{id: a, uri: walk.mp4, force: true}]})");
  const std::array arguments = {"ocelli", "serve", "--config", config.c_str()};
  return run_command_line(arguments.size(), arguments.data(), [&](const DeviceChoice&) {
    auto device = std::make_unique<WatchedDevice>();
    device->real = cpu::open_device({.ring_bytes = std::size_t{64} << 20});
    device->claimed_info = device->real->info();
    prepare(*device, folder);
    return ChosenDevice{std::move(device)};
  });
}

// Stands for a decoder of a GPU that has been lost.
class SlowToClose final : public Decoder {
 public:
  explicit SlowToClose(std::filesystem::path folder) : folder_(std::move(folder)) {}
  ~SlowToClose() override {
    std::error_code ignored;
    remove_all(folder_, ignored);  // the process will end without unwinding
    std::this_thread::sleep_for(std::chrono::hours(1));
  }

  Memory memory() const override { return Memory::host; }
  void decode(const AccessUnit&, const PictureHandler&) override { cli::request_stop(); }
  void flush(const PictureHandler&) override {}

 private:
  std::filesystem::path folder_;
};

struct ServeCommandDeathTest : ::testing::Test {
  ServeCommandDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(ServeCommandDeathTest, ALostDeviceEndsTheServiceWithAFailure) {
  const auto lose = [](WatchedDevice& device, const TempDir&) {
    device.before_submit = [](std::span<const FrameJob> jobs) {
      if (jobs.front().frame.layout.size == camera_size)
        throw Error(ErrorCode::device_failed, "fell off the bus");
    };
  };
  EXPECT_EXIT(std::_Exit(serve_on(lose)), ExitedWithCode(1), "critical the device failed: fell off the bus");
}

TEST_F(ServeCommandDeathTest, AMissingHardwareDecoderIsLoggedAndSoftwareTakesOver) {
  const auto lack = [](WatchedDevice& device, const TempDir&) {
    device.claimed_info.no_hardware_decoding = "its remedy";
    device.before_submit = [](std::span<const FrameJob> jobs) {
      if (jobs.front().frame.layout.size == camera_size) cli::request_stop();
    };
  };
  EXPECT_EXIT(std::_Exit(serve_on(lack)), ExitedWithCode(0), "decoded in software: its remedy");
}

TEST_F(ServeCommandDeathTest, AStopDoesNotWaitForACallThatHangs) {
  const auto slow = [](WatchedDevice& device, const TempDir& folder) {
    device.claimed_info.decoder_caps[Codec::h264] = CodecCaps::up_to(4096);
    device.hardware_decoder = [&](const StreamFormat& format) -> std::unique_ptr<Decoder> {
      if (format.size == camera_size) return std::make_unique<SlowToClose>(folder.path());
      return device.real->decoders().open(format);
    };
  };
  EXPECT_EXIT(std::_Exit(serve_on(slow)), ExitedWithCode(0), "not everything had closed after 8 s");
}

}  // namespace
}  // namespace ocelli::testing
