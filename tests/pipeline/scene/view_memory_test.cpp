#include "pipeline/scene/view/view_memory.h"

#include <gtest/gtest.h>

#include "pipeline/scene/view/view_detector.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

const Polygon left_half{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}};

// Two seconds of a view with foreground everywhere.
std::shared_ptr<ViewMemory> memory_under(const AnalysisSettings& settings) {
  auto block_stats = std::make_shared<BlockStats>();
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    block_stats->cells.at(i) = {.luma = static_cast<std::uint16_t>(i * i * 31), .foreground = 1};
  }
  auto memory = std::make_shared<ViewMemory>();
  ViewDetector detector;
  detector.remember_in(memory);
  std::vector<Event> events;
  for (int i = 1; i <= 10; ++i) {
    FrameReport frame{.offset = i * 200ms,
                      .shape = {{320, 240}},
                      .result = {.block_stats = block_stats},
                      .settings = std::make_shared<AnalysisSettings>(settings)};
    detector.observe(frame, SampleKind::periodic, i == 1, {}, events);
  }
  return memory;
}

TEST(ViewMemory, SavesNothingOfPrivacyAreas) {
  ViewMemory loaded;
  ASSERT_TRUE(loaded.load(memory_under({.privacy = {left_half}})->save()));
  const Activity activity = loaded.activity({});
  EXPECT_DOUBLE_EQ(activity.observed.count(), 2);
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    ASSERT_EQ(activity.cells.at(i), i % BlockStats::columns < BlockStats::columns / 2 ? 0 : 1) << i;
  }
}

TEST(ViewMemory, RefusesBytesThatWereCutOrChanged) {
  const std::string saved = memory_under({})->save();
  std::string changed = saved;
  changed[saved.size() / 2] ^= 1;
  ViewMemory memory;
  for (const std::string& bytes : {changed, saved.substr(0, saved.size() - 1), saved + "x", std::string()}) {
    EXPECT_FALSE(memory.load(bytes));
  }
  EXPECT_EQ(memory.save(), "");
  EXPECT_TRUE(memory.load(saved));
  EXPECT_EQ(memory.save(), saved);
}

// Of a strip that never stops changing.
std::string saved_after(Seconds time, bool travelled) {
  auto memory = std::make_shared<ViewMemory>();
  ViewDetector detector;
  detector.remember_in(memory);
  std::vector<Event> events;
  const auto settings = std::make_shared<AnalysisSettings>();
  for (int i = 0; i * 200ms < time; ++i) {
    auto block_stats = std::make_shared<BlockStats>();
    view::for_cells({10, 15, 20, 5}, [&](int cell) { block_stats->cells.at(cell).foreground = i % 2; });
    FrameReport frame{.offset = i * 200ms,
                      .shape = {{640, 360}},
                      .result = {.block_stats = block_stats},
                      .settings = settings};
    detector.observe(frame, SampleKind::periodic, i == 0, {}, events);
    if (travelled && i == 0) detector.note_travel({0, 160, 640, 30}, {640, 360});
  }
  return memory->save();
}

TEST(ViewMemory, OnePasserByKeepsAnAreaFromBeingSuggestedHoursAndARestartLater) {
  for (const bool travelled : {false, true}) {
    ViewMemory memory;
    ASSERT_TRUE(memory.load(saved_after(travelled ? 2h : 1min, travelled)));
    EXPECT_EQ(memory.activity({}).suggested_ignore.size(), travelled ? 0U : 1U);
  }
}

// Shows a memory's camera a scene, as a new process would after each construction.
class Viewer {
 public:
  explicit Viewer(std::shared_ptr<ViewMemory> memory) { detector_.remember_in(std::move(memory)); }

  // `light` and `sharpness` are 1 for the proper view.
  std::optional<TamperKind> show(Seconds time, double light = 1, double sharpness = 1) {
    auto block_stats = std::make_shared<BlockStats>();
    for (int i = 0; i < BlockStats::cell_count; ++i) {
      block_stats->cells.at(i) = {.luma = static_cast<std::uint16_t>(light * (i * i * 31 % 65521)),
                                  .detail = static_cast<std::uint16_t>(light * sharpness * (i % 7) * 900)};
    }
    for (const auto end = offset_ + time; offset_ < end; offset_ += 200ms) {
      FrameReport frame{.offset = offset_,
                        .shape = {{320, 240}},
                        .result = {.block_stats = block_stats},
                        .settings = settings_};
      detector_.observe(frame, SampleKind::periodic, offset_ == 0s, {}, events);
    }
    return detector_.tampering();
  }

  std::vector<Event> events;

 private:
  std::shared_ptr<const AnalysisSettings> settings_ = std::make_shared<AnalysisSettings>();
  ViewDetector detector_;
  MediaTime offset_{};
};

std::shared_ptr<ViewMemory> memory_of_a_blur() {
  auto memory = std::make_shared<ViewMemory>();
  Viewer viewer(memory);
  viewer.show(5s);
  EXPECT_EQ(viewer.show(7s, 1, 0.5), TamperKind::defocused);
  return memory;
}

TEST(ViewMemory, ABlurIsStillReportedAfterARestartInOtherLight) {
  const auto loaded = std::make_shared<ViewMemory>();
  ASSERT_TRUE(loaded->load(memory_of_a_blur()->save()));
  Viewer viewer(loaded);
  EXPECT_EQ(viewer.show(20s, 0.2, 0.5), TamperKind::defocused);
  EXPECT_EQ(viewer.show(2s), std::nullopt);
}

TEST(ViewMemory, OpensFormat1WholeWithAndWithoutTampering) {
  for (const auto& memory : {memory_under({}), memory_of_a_blur()}) {
    const std::string saved = memory->save();
    const std::size_t header = saved.find('\n') + 1;
    std::string body = saved.substr(header, saved.size() - header - sizeof(std::uint64_t));
    body.erase(sizeof(view::Reference) + offsetof(view::HeatMap, travelled), sizeof(view::Grid));
    std::uint64_t fnv = 0xCBF29CE484222325U;
    for (const char byte : body) fnv = (fnv ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3U;
    ViewMemory loaded;
    ASSERT_TRUE(
        loaded.load("ocelli view 1\n" + body + std::string(reinterpret_cast<const char*>(&fnv), sizeof fnv)));
    EXPECT_EQ(loaded.save(), saved);
  }
}

TEST(ViewMemory, TamperingThatEndedMeanwhileIsNotReportedAgain) {
  Viewer viewer(memory_of_a_blur());
  viewer.show(10s);
  EXPECT_TRUE(viewer.events.empty());
}

TEST(ProperView, CarriesOpenTamperingToAnotherMachine) {
  const view::ProperView sent = memory_of_a_blur()->proper_view({});
  const auto received = view::decode_proper_view(encode(sent));
  ASSERT_TRUE(received);
  EXPECT_FALSE(differs_materially(sent, received.value_or(view::ProperView{})));

  // The camera has started there before its view arrives.
  const auto memory = std::make_shared<ViewMemory>();
  Viewer viewer(memory);
  EXPECT_EQ(viewer.show(3s, 0.5, 0.2), std::nullopt);
  memory->adopt(received.value_or(view::ProperView{}));
  EXPECT_EQ(viewer.show(400ms, 0.5, 0.2), TamperKind::defocused);
  EXPECT_EQ(viewer.show(2s), std::nullopt);
  EXPECT_TRUE(differs_materially(sent, memory->proper_view({})));
}

TEST(ProperView, IsNewsAfterAChangeOfLightOrANewPrivacyAreaWhichItLeavesOut) {
  const auto memory = std::make_shared<ViewMemory>();
  Viewer viewer(memory);
  viewer.show(2s);
  const view::ProperView first = memory->proper_view({});
  viewer.show(60s, 0.97);
  EXPECT_FALSE(differs_materially(first, memory->proper_view({})));

  const view::ProperView masked = memory->proper_view({.privacy = {left_half}});
  EXPECT_TRUE(differs_materially(first, masked));
  const view::CoarsePicture coarse =
      view::decode_proper_view(encode(masked)).value_or(first).reference.coarse;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const bool blank = coarse.luma.at(i) == view::Reference::unknown && coarse.detail.at(i) == 0;
    ASSERT_EQ(blank, i % BlockStats::columns < BlockStats::columns / 2) << i;
  }
  viewer.show(10s, 0.5);
  EXPECT_TRUE(differs_materially(first, memory->proper_view({})));
}

TEST(BlockStatsClock, PicksFiveFramesASecondAndEveryKeyframe) {
  for (const int fps : {5, 12, 25, 30}) {
    BlockStatsClock clock;
    int samples = 0;
    for (int i = 0; i < 10 * fps; ++i) {
      const MediaTime time = MediaTime(1s) * i / fps;
      const bool keyframe = i % (2 * fps) == 0;
      clock.received(time + 1h, keyframe);
      const SampleKind kind = clock.next(time + 1h, time);
      EXPECT_EQ(kind == SampleKind::keyframe, keyframe);
      samples += kind == SampleKind::none ? 0 : 1;
    }
    EXPECT_EQ(samples, 50) << fps;
  }
}

}  // namespace
}  // namespace ocelli
