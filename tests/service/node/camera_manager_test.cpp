#include "service/node/camera_manager.h"

#include <gmock/gmock.h>

#include <atomic>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/resources/no_room.h"
#include "service/outputs/frame_feed.h"
#include "service/store/event_log.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/eventually.h"
#include "tests/support/pretend_decoder_caps.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/synthetic_clip.h"
#include "vision/host.h"

namespace ocelli::testing {
namespace {

// The CPU device, with software decoders that pass for a GPU's.
class HardwareDevice : public WatchedDevice {
 public:
  HardwareDevice() {
    claimed_info.decode_engines = 1;
    claimed_info.decoder_caps = pretend_decoder_caps({Codec::h264});
  }

  std::atomic<bool> refuses = false;
  std::atomic<bool> declines_sharing = false;

  void check_sharing(std::span<const std::vector<AccessUnit>>) override {}
  std::unique_ptr<Decoder> make(const StreamFormat& format, bool shared) override {
    if (refuses) throw Error(ErrorCode::resource_exhausted, "the driver refuses another decoder");
    return std::make_unique<Disguised>(open_software_decoder(format), shared && !declines_sharing);
  }

 private:
  struct Disguised : Decoder {
    Disguised(std::unique_ptr<Decoder> decoder, bool shared) : real(std::move(decoder)), shares(shared) {}

    Memory memory() const override { return Memory::device; }
    bool shared() const override { return shares; }
    void decode(const AccessUnit& unit, const PictureHandler& handler) override {
      real->decode(unit, handler);
    }
    void flush(const PictureHandler& handler) override { real->flush(handler); }

    std::unique_ptr<Decoder> real;
    bool shares;
  };
};

class Routes : public ::testing::Test {
 protected:
  Routes() {
    const SyntheticScene scene({.size = {208, 112}, .fps = 10});
    write_scene(folder / "walk.mp4", scene, 10, encoding_of(scene));
  }

  // The decoders serve `in_hardware` cameras and a half, and the cores `in_software` and a half.
  void start(int in_hardware, int in_software, double dearer_for_its_bits = 0) {
    // NOLINTNEXTLINE(misc-const-correctness): its arrays are filled in below
    Calibration calibration{.gpu = true, .link = {1e15, 1.5}, .live = {.capture = {}, .engine_seconds = 0}};
    const double frame = 0.1 / (in_hardware + 0.5);
    // Bits cost something only beyond the declared 10 kb/s.
    calibration.hardware[0] = DecodingCosts{.engine_seconds = {frame, 0},
                                            .engine_extra = {dearer_for_its_bits * frame},
                                            .sample_bits = {1000, 0}};
    const Correction first = unmeasured_correction(true);
    const double cores =
        (host_limits().cores - batching_cores) / (first.software_scale * software_margin_for(true, first));
    calibration.software.fill(DecodingCosts{.cpu_seconds = {0.1 * cores / (in_software + 0.5), 0}});
    CalibrationCache(options.cache_folder, gpu->info()).store(calibration);
    devices.emplace_back(chosen, options, DeviceOutputs{log, feed});
    manager.emplace(devices, EngineOptions{.shedding = false}, AdmissionOptions{});
  }

  void add(const std::string& id, int priority = 0, DecoderChoice decoder = DecoderChoice::automatic) {
    manager.value().put(
        {.pipeline = {.id = id, .source = {folder / "walk.mp4"}, .decoder = decoder, .priority = priority},
         .stream = KnownStream::of("208x112@10:h264:10k", ""),
         .workload = {.decoder = decoder, .local = true},
         .devices = {0}},
        {}, [] {});
  }

  // A letter for each camera's decoder: hardware, shared, the CPU, or - for none.
  bool become(std::string_view letters) {
    return eventually([&] {
      manager.value().review(Instant::clock::now());
      seen.clear();
      for (const CameraStatus& camera : devices.front().engine().cameras())
        seen += std::string_view("-hsc").at(static_cast<std::size_t>(camera.route));
      return seen == letters;
    });
  }

  TempDir folder;
  Store database{folder / "db"};
  EventLog log{database, {}};
  FrameFeed feed;
  ChosenDevice chosen{std::make_unique<HardwareDevice>()};
  HardwareDevice* gpu = static_cast<HardwareDevice*>(chosen.device.get());
  CapacityOptions options{.cache_folder = folder.path(), .headroom = 0};
  DeviceContexts devices;
  std::optional<CameraManager> manager;
  std::string seen;
};

TEST_F(Routes, CamerasGoOnInSoftwareAsStatedAndReturnWhenTheDecodersHaveRoom) {
  start(2, 1);
  EXPECT_EQ(devices.front().estimator().report({}, {parse_profile("208x112@10")}).with_headroom.total, 3);
  for (const char* id : {"a", "b", "c"}) add(id);
  EXPECT_THROW(add("d"), NoRoom);
  ASSERT_TRUE(become("hhc")) << seen;
  const std::uint64_t changes = devices.front().state_changes();
  manager.value().remove("a", "removed");
  EXPECT_TRUE(become("hh")) << seen;
  EXPECT_LE(devices.front().state_changes(), changes + 3);
}

TEST_F(Routes, CamerasThatCanOnlyUseHardwareTakeTheOthersDecodersUntilNoneIsLeft) {
  options.decoder_sessions = 4;
  options.share_decoders = false;
  start(100, 100);
  for (const char* id : {"a", "b", "c", "d", "e", "f"}) add(id);
  ASSERT_TRUE(become("hhhhcc")) << seen;
  for (const char* id : {"w", "x", "y", "z"}) add(id, 0, DecoderChoice::hardware);
  EXPECT_THROW(add("zz", 0, DecoderChoice::hardware), NoRoom);
  EXPECT_TRUE(become("cccccchhhh")) << seen;
}

TEST_F(Routes, RunningCamerasShareDecodersOnceTheSiteHasGrown) {
  options.decoder_sessions = 2;
  start(100, 0);
  add("a");
  ASSERT_TRUE(become("h")) << seen;
  for (const char* id : {"b", "c"}) add(id);
  EXPECT_TRUE(become("sss")) << seen;
}

TEST_F(Routes, ACameraThatTheDeviceKeepsFromSharingIsBookedADecoderOfItsOwn) {
  options.sharing_watermark = 1;
  options.decoder_sessions = 10;
  gpu->declines_sharing = true;
  start(100, 0);
  for (const char* id : {"a", "b"}) add(id);
  ASSERT_TRUE(become("hh")) << seen;
  manager.value().review(Instant::clock::now());
  EXPECT_EQ(manager.value().running(0).at(1).booked_route, DecodeRoute::hardware);
}

TEST_F(Routes, ACameraThatTheDriverRefusesKeepsRunningAndIsTriedOnceMore) {
  start(2, 1);
  gpu->refuses = true;
  add("a");
  ASSERT_TRUE(
      eventually([&] { return devices.front().engine().camera("a").route == DecodeRoute::software; }));
  gpu->refuses = false;
  EXPECT_TRUE(become("h")) << seen;
}

TEST_F(Routes, CamerasThatSendFarMoreBitsThanDeclaredAreAdmittedAgain) {
  start(3, 1, 1);
  add("a");
  add("b", 1);
  add("c");
  // None fits in hardware any more.
  EXPECT_TRUE(become("-c-")) << seen;
  EXPECT_EQ(manager.value().camera("a").state(), v1::Camera::PARKED);
}

}  // namespace
}  // namespace ocelli::testing
