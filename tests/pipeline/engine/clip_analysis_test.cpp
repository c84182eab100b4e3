#include "pipeline/engine/clip_analysis.h"

#include <gmock/gmock.h>

#include "cpu/device.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/pretend_decoder_caps.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/synthetic_clip.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

struct ClipAnalysisTest : ::testing::Test {
  static constexpr int frames = 75;

  ClipAnalysisTest() {
    EncoderOptions options = encoding_of(scene);
    options.b_frames = 2;
    options.reference_frames = 2;
    write_scene(path, scene, frames, options);
  }
  ClipSummary analyze(const AnalysisSettings& settings = {}) {
    reports.clear();
    events.clear();
    ClipReader clip(path);
    return analyze_clip(*device, clip,
                        {.settings = settings,
                         .on_frame = [this](const FrameReport& report) { reports.push_back(report); },
                         .on_event = [this](const Event& event) { events.push_back(event); }});
  }

  testing::TempDir folder;
  std::filesystem::path path = folder / "walk.mkv";
  SyntheticScene scene{{.figures = 1}};
  std::unique_ptr<Device> device = cpu::open_device();
  std::vector<FrameReport> reports;
  std::vector<Event> events;
};

TEST_F(ClipAnalysisTest, EveryFrameIsAnalysedInOrderAndTheWalkerIsFound) {
  EXPECT_EQ(analyze().analysed, frames);
  for (int i = 0; i < frames; ++i) {
    EXPECT_EQ(reports.at(i).frame, i + 1);
    EXPECT_EQ(reports.at(i).offset, i * 40ms);
  }
  ASSERT_EQ(events.size(), 2U);
  EXPECT_NEAR(Seconds(events[0].offset).count(), 1.3, 0.1);
  const Box truth = scene.boxes(events[0].frame - 1).at(0);
  const Box found = events[0].boxes.at(0);
  EXPECT_NEAR(found.x + found.width, truth.x + truth.width, 4);
  EXPECT_NEAR(found.y, truth.y, 4);
  EXPECT_EQ(events[1].reason, "the clip ended");
}

TEST_F(ClipAnalysisTest, ASecondRunGivesTheSameEvents) {
  analyze();
  const std::vector<Event> first = events;
  analyze();
  EXPECT_EQ(events, first);
}

TEST_F(ClipAnalysisTest, BFramesThatALowerRateLeavesOutKeepTheirNumbers) {
  analyze({.fps = 5});
  ASSERT_EQ(reports.size(), frames / 5U);
  for (int i = 0; i < frames / 5; ++i) {
    EXPECT_EQ(reports.at(i).frame, 5 * i + 1);
    EXPECT_EQ(reports.at(i).offset, i * 200ms);
  }
}

TEST_F(ClipAnalysisTest, ALowerRateFindsTheMotionAtTheSameTime) {
  const ClipSummary summary = analyze({.fps = 5});
  EXPECT_EQ(summary.decoded, frames);
  EXPECT_EQ(summary.analysed, frames / 5);
  EXPECT_NEAR(Seconds(events.at(0).offset).count(), 1.3, 0.25);
}

TEST_F(ClipAnalysisTest, AFailingCallbackLeavesTheDeviceUsable) {
  ClipReader clip(path);
  const auto fail = [](const FrameReport&) { throw Error(ErrorCode::unavailable, "disk full"); };
  EXPECT_THROW(analyze_clip(*device, clip, {.on_frame = fail}), Error);
  EXPECT_EQ(analyze().analysed, frames);
}

TEST_F(ClipAnalysisTest, ARingWithRoomForOneFrameLosesNone) {
  analyze();
  const std::vector<Event> with_room = events;
  device = cpu::open_device({.ring_bytes = FrameRing::slot_bytes({reports.at(0).shape.source})});
  EXPECT_EQ(analyze().analysed, frames);
  EXPECT_EQ(std::ssize(reports), frames);
  EXPECT_EQ(events, with_room);
}

TEST_F(ClipAnalysisTest, WhatWouldCostALiveCameraItsFramesEndsTheAnalysis) {
  for (const ErrorCode code : {ErrorCode::resource_exhausted, ErrorCode::device_failed}) {
    auto failing = std::make_unique<testing::WatchedDevice>();
    failing->before_create_model = [code](const ModelShape&) { throw Error(code, "no model"); };
    device = std::move(failing);
    EXPECT_THAT([&] { analyze(); }, ::testing::ThrowsMessage<Error>(::testing::StrEq("no model")));
  }
}

// Like NVDEC, it finds damage only while it copies a picture: here, the last.
class LateDamageDecoder : public Decoder, DecodedPicture {
 public:
  Memory memory() const override { return Memory::device; }
  void decode(const AccessUnit& unit, const PictureHandler& handler) override {
    size_ = unit.format->size;
    ++pictures_;
    handler(*this);
  }
  void flush(const PictureHandler&) override {}

 private:
  FrameLayout layout() const override { return {size_}; }
  MediaTime time() const override { return pictures_ * 40ms; }
  void copy_to(MutableFrameView to) const override {
    if (pictures_ == ClipAnalysisTest::frames) throw Error(ErrorCode::damaged, "errors in a picture");
    std::fill_n(to.data, to.layout.bytes(), 128);
  }

  Size size_;
  int pictures_ = 0;
};

TEST_F(ClipAnalysisTest, APictureThatIsFoundDamagedInItsCopyIsNotWaitedFor) {
  auto gpu = std::make_unique<testing::WatchedDevice>();
  gpu->claimed_info = {.kind = DeviceKind::cuda,
                       .decode_engines = 1,
                       .decoder_caps = testing::pretend_decoder_caps({Codec::h264})};
  gpu->hardware_decoder = [](const StreamFormat&) { return std::make_unique<LateDamageDecoder>(); };
  device = std::move(gpu);

  const ClipSummary summary = analyze();
  EXPECT_EQ(summary.route, DecodeRoute::hardware);
  EXPECT_EQ(summary.damaged, 1);
  EXPECT_EQ(summary.analysed, frames - 1);
  EXPECT_EQ(std::ssize(reports), frames - 1);
}

}  // namespace
}  // namespace ocelli
