#include "pipeline/scene/view/view_memory.h"

#include <gtest/gtest.h>

#include "pipeline/scene/view/view_watch.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

const Polygon left_half{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}};

// Two seconds of a view with foreground everywhere.
std::shared_ptr<ViewMemory> memory_under(const AnalysisSettings& settings) {
  auto survey = std::make_shared<Survey>();
  for (int i = 0; i < Survey::cell_count; ++i) {
    survey->cells.at(i) = {.luma = static_cast<std::uint16_t>(i * i * 31), .foreground = 1};
  }
  auto memory = std::make_shared<ViewMemory>();
  ViewWatch watch;
  watch.remember_in(memory);
  std::vector<Event> events;
  for (int i = 1; i <= 10; ++i) {
    FrameReport frame{.offset = i * 200ms,
                      .shape = {{320, 240}},
                      .result = {.survey = survey},
                      .settings = std::make_shared<AnalysisSettings>(settings)};
    watch.observe(frame, SurveyKind::routine, i == 1, {}, events);
  }
  return memory;
}

TEST(ViewMemory, SavesNothingOfPrivacyAreas) {
  ViewMemory loaded;
  ASSERT_TRUE(loaded.load(memory_under({.privacy = {left_half}})->save()));
  const Activity activity = loaded.activity({});
  EXPECT_DOUBLE_EQ(activity.observed.count(), 2);
  for (int i = 0; i < Survey::cell_count; ++i) {
    ASSERT_EQ(activity.cells.at(i), i % Survey::columns < Survey::columns / 2 ? 0 : 1) << i;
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

TEST(SurveyClock, PicksFiveFramesASecondAndEveryKeyframe) {
  for (const int fps : {5, 12, 25, 30}) {
    SurveyClock clock;
    int surveys = 0;
    for (int i = 0; i < 10 * fps; ++i) {
      const MediaTime time = MediaTime(1s) * i / fps;
      const bool keyframe = i % (2 * fps) == 0;
      clock.received(time + 1h, keyframe);
      const SurveyKind kind = clock.next(time + 1h, time);
      EXPECT_EQ(kind == SurveyKind::keyframe, keyframe);
      surveys += kind == SurveyKind::none ? 0 : 1;
    }
    EXPECT_EQ(surveys, 50) << fps;
  }
}

}  // namespace
}  // namespace ocelli
