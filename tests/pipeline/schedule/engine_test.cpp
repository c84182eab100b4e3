#include "pipeline/schedule/engine.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/simulator.h"
#include "pipeline/media/synthetic_clip.h"
#include "tests/pipeline/schedule/watched_device.h"
#include "tests/support/eventually.h"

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
  void start() { engine.emplace(device, recorder, EngineOptions{.software_decode_threads = 1}); }
  bool analyses_more(const std::string& id) {
    const std::uint64_t before = engine->camera(id).frames.analysed;
    return eventually([&] { return engine->camera(id).frames.analysed >= before + 5; });
  }
  bool sees_motion() {
    return eventually([&] { return recorder.latest(EventType::motion_started).has_value(); });
  }
  std::string reason_motion_ended() {
    eventually([&] { return recorder.latest(EventType::motion_ended).has_value(); });
    return recorder.latest(EventType::motion_ended).value_or(Event{}).reason;
  }

  std::optional<Simulator> simulator{std::in_place, clip(),
                                     SimulatorOptions{.cameras = 4, .listen = "127.0.0.1:0"}};
  testing::WatchedDevice device;
  Recorder recorder;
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

}  // namespace
}  // namespace ocelli
