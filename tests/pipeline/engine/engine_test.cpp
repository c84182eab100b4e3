#include "pipeline/engine/engine.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <thread>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/engine/camera.h"
#include "pipeline/simulator/simulator.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/eventually.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli {
namespace {

using testing::eventually;
using ::testing::HasSubstr;

class Recorder : public EngineListener {
 public:
  void on_event(const Event& event) override {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  }
  void on_frame(const std::string&, const FrameReport&) override {}
  void on_batch(int, const BatchTimings&) override {}
  void on_failure(const Error&) override { ++failures; }

  std::vector<Event> events() const {
    const std::lock_guard lock(mutex_);
    return events_;
  }
  std::optional<Event> latest(EventType type) const {
    std::optional<Event> found;
    for (const Event& event : events()) found = event.type == type ? event : found;
    return found;
  }

  std::atomic<int> failures = 0;

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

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
  Recorder recorder;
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
  EXPECT_EQ(status.stream.value_or(StreamStatus{}).size, (Size{160, 120}));

  auto picture = engine->snapshot("cam1", {.source = true});
  auto edges = engine->snapshot("cam1", {.edges = true});
  EXPECT_EQ(picture.get().result.pictures->source.layout().size, (Size{160, 120}));
  const FrameResult result = edges.get().result;
  EXPECT_GT(result.edge_pixels, 0);
  EXPECT_EQ(result.pictures->edges.count(), result.edge_pixels);
}

TEST(Camera, NoSnapshotIsOfAFrameFromBeforeAPrivacyArea) {
  Recorder recorder;
  WorkerPool reporter("report", 1);
  CameraSpec spec{.id = "door"};
  const auto camera = std::make_shared<Camera>(spec, EngineOptions{}, reporter, recorder);
  camera->set_state(CameraState::streaming, "");
  const auto frame_at = [&](MediaTime time) {
    const AccessUnit unit{
        .format = std::make_shared<StreamFormat>(), .time = time, .arrival = Instant::clock::now()};
    return AnalysedFrame{camera->admit(time, unit.arrival, camera->received(unit), false).value(),
                         {{16, 16}}};
  };
  AnalysedFrame on_its_way = frame_at({});
  spec.analysis.privacy = {{{0, 0}, {1, 0}, {1, 1}}};
  camera->configure(spec);

  auto snapshot = camera->snapshot({});
  camera->report(std::move(on_its_way));
  camera->report(frame_at(std::chrono::seconds(1)));
  EXPECT_EQ(snapshot.get().settings->privacy, spec.analysis.privacy);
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

TEST_F(EngineTest, AddingAndRemovingCamerasCostsTheOthersNoFrame) {
  start();
  engine->add(spec(1));
  for (int round = 0; round < 3; ++round) {
    for (int camera = 2; camera <= 4; ++camera) engine->add(spec(camera));
    ASSERT_TRUE(analyses_more("cam4"));
    for (int camera = 2; camera <= 4; ++camera) engine->remove(spec(camera).id);
  }
  ASSERT_TRUE(analyses_more("cam1"));
  const auto dropped = engine->camera("cam1").frames.dropped;
  EXPECT_EQ(std::accumulate(dropped.begin(), dropped.end(), std::uint64_t{0}), 0U);
}

struct GpuLikeEngineTest : EngineTest {
  GpuLikeEngineTest() {
    device.claimed_info = {.kind = DeviceKind::cuda, .decode_engines = 1};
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

TEST_F(GpuLikeEngineTest, FramesThatArriveWhileADecoderOpensAreNotDrops) {
  std::promise<void> release;
  device.hardware_decoder = [&](const StreamFormat& format) {
    release.get_future().wait();
    return open_software_decoder(format);
  };
  start();
  engine->add(spec(1));
  EXPECT_TRUE(eventually([&] { return engine->camera("cam1").frames.received > 80; }));
  release.set_value();
  ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_THAT(engine->camera("cam1").frames.dropped, ::testing::Each(0U));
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
  std::promise<StreamStatus> seen;
  options.gate = [&](const StreamRequest& request) {
    seen.set_value(request.stream);
    return DecoderChoice::software;
  };
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  EXPECT_EQ(engine->camera("cam1").route_reason, "");
  const StreamStatus stream = seen.get_future().get();
  EXPECT_EQ(stream.analysis_size, (Size{160, 120}));
  EXPECT_GT(stream.reference_frames, 0);
}

TEST_F(EngineTest, ACameraThatTheGateParksHoldsNothingUntilItIsResumed) {
  options.gate = [this, asked = 0](const StreamRequest& request) mutable {
    if (++asked == 1) engine->park(request.camera, "no room");
    EXPECT_EQ(request.current(), asked > 1);
    return request.decoder;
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

// Hardware that works behind the thread's back: a copy is blank until it is awaited.
struct SteppedEngineTest : GpuLikeEngineTest {
  static constexpr std::uint8_t copied = 200;
  static constexpr std::chrono::milliseconds decoding_time{35};

  class SteppedDecoder : public Decoder, DecodedPicture {
   public:
    explicit SteppedDecoder(SteppedEngineTest& test) : test_(test) {}
    Memory memory() const override { return Memory::device; }
    void decode(const AccessUnit& unit, const PictureHandler& handler) override {
      start(unit, handler);
      finish(handler);
    }
    void start(const AccessUnit& unit, const PictureHandler&) override {
      unit_ = unit;
      ready_ = std::chrono::steady_clock::now() + decoding_time;
      if (++test_.in_hardware == 4) test_.all_at_once = true;
    }
    void finish(const PictureHandler& handler) override {
      std::this_thread::sleep_until(ready_);
      --test_.in_hardware;
      handler(*this);
      if (test_.damaging && !unit_.keyframe) throw Error(ErrorCode::damaged, "in the next picture");
    }
    void await_copies() override {
      for (const MutableFrameView to : std::exchange(copies_, {})) *to.data = copied;
    }
    bool busy() const override { return test_.stuck || std::chrono::steady_clock::now() < ready_; }
    void flush(const PictureHandler&) override {}

   private:
    FrameLayout layout() const override { return {unit_.format->size}; }
    MediaTime time() const override { return unit_.time; }
    void copy_to(MutableFrameView) const override { ADD_FAILURE() << "it waits for one copy"; }
    void start_copy(MutableFrameView to) const override { *copies_.emplace_back(to).data = 0; }

    SteppedEngineTest& test_;
    AccessUnit unit_;
    Instant ready_;
    mutable std::vector<MutableFrameView> copies_;
  };

  SteppedEngineTest() {
    device.hardware_decoder = [this](const StreamFormat&) { return std::make_unique<SteppedDecoder>(*this); };
    device.before_submit = [](std::span<const FrameJob> jobs) {
      for (const FrameJob& job : jobs) EXPECT_EQ(*job.frame.data, copied);
    };
  }
  void TearDown() override { engine.reset(); }

  std::atomic<int> in_hardware = 0;
  std::atomic<bool> all_at_once = false;
  std::atomic<bool> damaging = false;
  std::atomic<bool> stuck = false;
};

TEST_F(SteppedEngineTest, MorePicturesAreInTheHardwareThanThreadsDriveIt) {
  start();
  for (int camera = 1; camera <= 4; ++camera) engine->add(spec(camera));
  for (int camera = 1; camera <= 4; ++camera) ASSERT_TRUE(analyses_more(spec(camera).id));
  all_at_once = false;
  EXPECT_TRUE(eventually([&] { return all_at_once.load(); }));
}

TEST_F(SteppedEngineTest, ADecoderThatAlwaysSaysItIsBusyStillGivesPictures) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  stuck = true;
  EXPECT_TRUE(analyses_more("cam1"));
}

TEST_F(SteppedEngineTest, ACopyThatPrecedesDamageIsAwaitedToo) {
  start();
  engine->add(spec(1));
  ASSERT_TRUE(analyses_more("cam1"));
  damaging = true;
  EXPECT_TRUE(analyses_more("cam1"));
  EXPECT_GT(engine->camera("cam1").frames.dropped[static_cast<int>(DropReason::damaged)], 0U);
}

// One camera of priority 1 and three of priority 0, of which the device or the decoder can serve two.
struct OverloadedEngineTest : GpuLikeEngineTest {
  static constexpr std::chrono::milliseconds frame_time{20};

  class SlowDecoder : public Decoder {
   public:
    explicit SlowDecoder(const StreamFormat& format) : real_(open_software_decoder(format)) {}
    Memory memory() const override { return real_->memory(); }
    void decode(const AccessUnit& unit, const PictureHandler& handler) override {
      std::this_thread::sleep_for(frame_time);
      real_->decode(unit, handler);
    }
    void flush(const PictureHandler& handler) override { real_->flush(handler); }

   private:
    std::unique_ptr<Decoder> real_;
  };

  // The status of a camera of the lower priority, once it is shed.
  CameraStatus overload() {
    options.shedding = true;
    start();
    for (int camera = 1; camera <= 4; ++camera) {
      engine->add({.id = spec(camera).id, .source = spec(camera).source, .priority = camera == 1 ? 1 : 0});
    }
    CameraStatus shed;
    EXPECT_TRUE(eventually([&] {
      for (const CameraStatus& camera : engine->cameras()) {
        if (camera.id != "cam1" && camera.shed.level != ShedLevel::none && camera.frames.shed > 0)
          shed = camera;
      }
      return !shed.id.empty();
    }));
    return shed;
  }
};

TEST_F(OverloadedEngineTest, ASlowDeviceLowersTheRateUntilCamerasLeave) {
  device.before_submit = [](auto jobs) { std::this_thread::sleep_for(jobs.size() * frame_time); };
  device.claimed_info = device.real->info();
  const CameraStatus camera = overload();
  EXPECT_EQ(camera.real_time.verdict, Verdict::behind);
  EXPECT_THAT(camera.real_time.reason, HasSubstr("host_cpu is exhausted"));
  EXPECT_LT(camera.shed.fps, 25);
  EXPECT_EQ(engine->status().exhausted, Resource::host_cpu);

  for (const CameraStatus& other : engine->cameras()) {
    if (other.id != camera.id) engine->remove(other.id);
  }
  EXPECT_TRUE(eventually([&] { return engine->status().shed_cameras == 0; }));
}

TEST_F(OverloadedEngineTest, ASlowDecoderLeavesKeyframesWhichAreStillAnalysed) {
  device.hardware_decoder = [](const StreamFormat& format) { return std::make_unique<SlowDecoder>(format); };
  const CameraStatus camera = overload();
  EXPECT_EQ(camera.shed.level, ShedLevel::keyframes_only);
  EXPECT_TRUE(
      eventually([&] { return engine->camera(camera.id).frames.analysed >= camera.frames.analysed + 2; }));
  EXPECT_EQ(engine->camera(camera.id).frames.dropped[static_cast<int>(DropReason::damaged)], 0U);
}

}  // namespace
}  // namespace ocelli
