#include "pipeline/engine/engine.h"

#include <gmock/gmock.h>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/simulator/simulator.h"
#include "tests/pipeline/engine/hold.h"
#include "tests/pipeline/engine/recording_listener.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/eventually.h"
#include "tests/support/pretend_decoder_caps.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli {
namespace {

using testing::eventually;
using ::testing::HasSubstr;

struct EngineTest : ::testing::Test {
  static std::vector<AccessUnit> clip() {
    const SyntheticScene scene({.size = {160, 120}, .empty_for = {}});
    EncoderOptions options = encoding_of(scene);
    options.keyframe_interval = 10;
    return encode_scene(scene, 100, options);
  }
  CameraSpec spec(int camera) const {
    return {.id = "cam" + std::to_string(camera), .source = {.uri = simulator->uri(camera)}};
  }
  void start() { engine.emplace(device, recorder, options); }
  bool analyses_more(const std::string& id) {
    const std::uint64_t before = engine->camera(id).frames.analysed;
    return eventually([&] { return engine->camera(id).frames.analysed >= before + 5; });
  }
  bool sees_motion() const {
    return eventually([&] { return recorder.latest(EventType::motion_started).has_value(); });
  }
  std::string reason_motion_ended() const {
    eventually([&] { return recorder.latest(EventType::motion_ended).has_value(); });
    return recorder.latest(EventType::motion_ended).value_or(Event{}).reason;
  }

  std::optional<Simulator> simulator{std::in_place, clip(),
                                     SimulatorOptions{.cameras = 4, .listen = "127.0.0.1:0"}};
  testing::WatchedDevice device;
  testing::RecordingListener recorder;
  EngineOptions options{.software_decode_threads = 1, .shedding = false};
  std::optional<Engine> engine;
};

TEST_F(EngineTest, ACameraStreamsReportsMotionAndGivesSnapshots) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(sees_motion());
  EXPECT_EQ(recorder.events().front().state, CameraState::streaming);
  const CameraStatus status = engine->camera("cam1");
  EXPECT_EQ(status.route, DecodeRoute::software);
  EXPECT_EQ(status.stream.value_or(StreamInfo{}).size, (Size{160, 120}));
  EXPECT_EQ(status.analysis_size, (Size{160, 120}));

  auto picture = engine->snapshot("cam1", {.source = true});
  auto edges = engine->snapshot("cam1", {.edges = true});
  EXPECT_EQ(picture.get().result.pictures->source.layout().size, (Size{160, 120}));
  const FrameResult result = edges.get().result;
  EXPECT_GT(result.edge_pixels, 0);
  EXPECT_EQ(result.pictures->edges.count(), result.edge_pixels);
}

TEST_F(EngineTest, BadRequestsChangeNothing) {
  start();
  engine->add(spec(1));
  CameraSpec bad = spec(2);
  bad.analysis.edges.low = -1;
  EXPECT_THROW(engine->add(bad), InvalidSetting);
  EXPECT_THROW(engine->add({.id = "x", .source = {.uri = "gopher://x"}}), Error);
  EXPECT_THROW(engine->add({.id = "x", .source = spec(2).source, .decoder = DecoderChoice::hardware}), Error);
  EXPECT_THROW(engine->add(spec(1)), Error);
  EXPECT_THROW(engine->update(spec(2)), Error);
  EXPECT_THROW(engine->remove("cam2"), Error);
  EXPECT_EQ(engine->cameras().size(), 1U);
}

TEST_F(EngineTest, NewSettingsKeepTheConnectionAndTheBackground) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  CameraSpec changed = spec(1);
  changed.analysis.edges = {.low = 2000, .high = 2000};
  engine->update(changed);
  EXPECT_EQ(engine->snapshot("cam1", {.edges = true}).get().result.edge_pixels, 0);
  EXPECT_EQ(device.models_created, 1);

  changed.source = spec(2).source;
  engine->update(changed);
  EXPECT_TRUE(eventually([&] { return device.models_created == 2; }));
}

TEST_F(EngineTest, RemovingACameraEndsItsEvent) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(sees_motion());
  engine->remove("cam1");
  EXPECT_EQ(reason_motion_ended(), "the camera was removed");
  EXPECT_TRUE(eventually([&] { return device.ring(Memory::host).used_bytes() == 0; }));
}

TEST_F(EngineTest, StoppingEndsOpenEventsFirst) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(sees_motion());
  engine.reset();
  EXPECT_EQ(recorder.events().back().reason, "the service stopped");
}

TEST_F(EngineTest, ADisconnectEndsTheEventAndRefusesSnapshots) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(sees_motion());
  simulator.reset();
  EXPECT_THAT(reason_motion_ended(), HasSubstr("stopped streaming"));
  EXPECT_THROW(engine->snapshot("cam1", {.source = true}), Error);
}

struct GpuLikeEngineTest : EngineTest {
  GpuLikeEngineTest() {
    device.claimed_info = {.kind = DeviceKind::cuda,
                           .decode_engines = 1,
                           .decoder_caps = testing::pretend_decoder_caps({Codec::h264})};
    device.hardware_decoder = [](const StreamFormat&) -> std::unique_ptr<Decoder> {
      throw Error(ErrorCode::resource_exhausted, "no more decoders");
    };
  }
};

TEST_F(GpuLikeEngineTest, FallingBackToSoftwareIsVisible) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(engine->camera("cam1").route, DecodeRoute::software);
  EXPECT_EQ(engine->camera("cam1").route_reason, "no more decoders");
}

TEST_F(GpuLikeEngineTest, ACameraThatNoDecoderTakesIsOfflineWithTheReason) {
  start();
  engine->add({.id = "cam1", .source = spec(1).source, .decoder = DecoderChoice::hardware});
  ASSERT_TRUE(eventually([&] { return engine->camera("cam1").state == CameraState::offline; }));
  EXPECT_EQ(engine->camera("cam1").reason, "cannot decode: no more decoders");
}

TEST_F(GpuLikeEngineTest, AStreamThatIsTooLargeForTheHardwareIsDecodedInSoftware) {
  device.claimed_info.decoder_caps[Codec::h264] = CodecCaps::up_to(128);
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(engine->camera("cam1").route, DecodeRoute::software);
  EXPECT_EQ(engine->camera("cam1").route_reason,
            device.claimed_info.decoder_caps.refusal({.size = {160, 120}, .codec = Codec::h264}));
}

TEST_F(EngineTest, AFailedDeviceIsReportedOnce) {
  device.before_submit = [](auto) { throw Error(ErrorCode::device_failed, "fell off the bus"); };
  start();
  engine->add(spec(1));
  ASSERT_TRUE(eventually([&] { return recorder.failures > 0; }));
  engine.reset();
  EXPECT_EQ(recorder.failures, 1);
}

TEST_F(GpuLikeEngineTest, TheGateSeesTheStreamAndChoosesItsDecoder) {
  std::promise<StreamInfo> seen;
  options.gate = [&](const StreamRequest& request) {
    seen.set_value(request.stream);
    return DecoderPlan{DecoderChoice::software};
  };
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(engine->camera("cam1").route_reason, "");
  const StreamInfo stream = seen.get_future().get();
  EXPECT_EQ(stream.size, (Size{160, 120}));
  EXPECT_GT(stream.reference_frames, 0);
}

// Software that passes for the device's hardware.
struct HardwareEngineTest : GpuLikeEngineTest {
  class Hardware : public Decoder {
   public:
    Hardware(HardwareEngineTest& test, const StreamFormat& format)
        : test_(test), real_(open_software_decoder(format, Reordering::as_seen)) {
      ++test_.opened;
      test_.latest = this;
    }
    ~Hardware() override { ++test_.closed; }
    Memory memory() const override { return Memory::device; }
    void decode(const AccessUnit& unit, const PictureHandler& handler) override {
      if (test_.opened <= test_.damaged_keyframes) throw Error(ErrorCode::damaged, "a damaged keyframe");
      real_->decode(unit, handler);
    }
    void flush(const PictureHandler& handler) override { real_->flush(handler); }

   private:
    HardwareEngineTest& test_;
    std::unique_ptr<Decoder> real_;
  };

  HardwareEngineTest() {
    device.hardware_decoder = [this](const StreamFormat& format) {
      return std::make_unique<Hardware>(*this, format);
    };
  }
  ~HardwareEngineTest() override { engine.reset(); }

  bool takes_route(DecodeRoute route) {
    return eventually([&] { return engine->camera("cam1").route == route; }) && analyses_more("cam1");
  }

  int damaged_keyframes = 0;
  std::atomic<int> opened = 0;
  std::atomic<int> closed = 0;
  std::atomic<Decoder*> latest = nullptr;
};

TEST_F(HardwareEngineTest, ADamagedFirstKeyframeSendsACameraToSoftwareOnlyUntilTheNext) {
  damaged_keyframes = 1;
  start();
  engine->add(spec(1));
  ASSERT_TRUE(takes_route(DecodeRoute::hardware));
  EXPECT_EQ(opened, 2);
  EXPECT_EQ(engine->camera("cam1").route_reason, "");
  EXPECT_FALSE(engine->camera("cam1").route_provisional);
}

TEST_F(HardwareEngineTest, ARunningCameraIsReroutedWithoutLosingItsConnectionOrBackground) {
  std::atomic<DecoderChoice> choice = DecoderChoice::automatic;
  std::atomic<int> asked = 0;
  options.gate = [&](const StreamRequest&) {
    const DecoderPlan plan{choice};
    ++asked;
    return plan;
  };
  start();
  engine->add(spec(1));
  ASSERT_TRUE(takes_route(DecodeRoute::hardware));
  engine->reroute("cam1");
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(asked, 2);
  EXPECT_EQ(opened, 1) << "the same answer keeps the decoder";
  EXPECT_EQ(engine->camera("cam1").frames.decoded_in_software, 0U);

  choice = DecoderChoice::software;
  engine->reroute("cam1");
  ASSERT_TRUE(takes_route(DecodeRoute::software));
  EXPECT_TRUE(eventually([&] { return closed == 1; }));
  EXPECT_GT(engine->camera("cam1").frames.decoded_in_software, 0U);
  EXPECT_GT(engine->camera("cam1").frames.software_time, Seconds::zero());

  choice = DecoderChoice::automatic;
  engine->reroute("cam1");
  ASSERT_TRUE(takes_route(DecodeRoute::hardware));
  EXPECT_EQ(device.models_created, 1);
  EXPECT_EQ(std::ranges::count(recorder.events(), EventType::camera_state_changed, &Event::type), 1);
  engine.reset();
}

TEST_F(HardwareEngineTest, AProcessThatExitsEndsItsEventsAndLeavesItsDecoders) {
  options.leave_decoders_at_end = true;
  start();
  engine->add(spec(2));
  ASSERT_TRUE(analyses_more("cam2"));
  engine->remove("cam2");
  ASSERT_TRUE(eventually([&] { return closed == 1; }));

  engine->add(spec(1));
  ASSERT_TRUE(eventually([&] { return engine->camera("cam1").motion; }));
  engine.reset();
  EXPECT_EQ(recorder.events().back().reason, "the service stopped");
  ASSERT_EQ(closed, 1);
  delete latest;
}

TEST_F(EngineTest, ACameraThatTheGateParksHoldsNothingUntilItIsResumed) {
  options.gate = [this, asked = 0](const StreamRequest& request) mutable {
    if (++asked == 1) engine->park(request.camera, "no room");
    EXPECT_EQ(request.current(), asked > 1);
    return DecoderPlan{request.decoder};
  };
  start();
  engine->add(spec(1));
  engine->add_parked(spec(2), "waiting");
  engine->update(spec(2));
  ASSERT_TRUE(eventually([&] { return engine->status().parked == 2; }));
  EXPECT_EQ(engine->camera("cam1").reason, "no room");
  EXPECT_EQ(device.models_created, 0);
  engine->resume("cam1");
  EXPECT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(engine->camera("cam2").frames.received, 0U);
}

TEST_F(EngineTest, ACameraMovesToAnotherEngineWhichOutlivesTheFirst) {
  options.software_decode_threads = 0;
  start();
  testing::WatchedDevice other_device;
  Engine other(other_device, recorder, options);
  engine->add(spec(1));
  ASSERT_TRUE(sees_motion());
  engine->remove("cam1", "moved");
  EXPECT_EQ(reason_motion_ended(), "moved");
  other.add(spec(1));
  engine.reset();
  EXPECT_TRUE(eventually([&] { return other.camera("cam1").frames.analysed > 5; }));
}

TEST_F(EngineTest, ADeviceThatStandsStillShedsCamerasAndSaysWhatIsExhausted) {
  testing::Hold analysing;
  analysing.set(true);
  device.before_submit = [&](auto) { analysing.pass(); };
  options.shedding = true;
  start();
  for (int camera = 1; camera <= 4; ++camera) engine->add(spec(camera));
  EngineStatus status;
  EXPECT_TRUE(eventually([&] { return (status = engine->status()).shed_cameras > 0; }));
  EXPECT_EQ(status.exhausted, Resource::host_cpu);
  EXPECT_EQ(status.real_time.verdict, Verdict::behind);

  for (const CameraStatus& camera : engine->cameras()) engine->park(camera.id, "no room");
  EXPECT_EQ(engine->status().shed_cameras, 0);
  analysing.set(false);
  engine.reset();
}

}  // namespace
}  // namespace ocelli
