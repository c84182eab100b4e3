#include "pipeline/scene/motion_detector.h"

#include <gmock/gmock.h>

#include <string_view>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct MotionDetectorTest : ::testing::Test {
  // A frame for each character: '#' has a blob one pixel further right than the last, '=' one that stays.
  void play(std::string_view frames, MediaTime interval = 100ms) {
    for (const char what : frames) {
      ++report.frame;
      report.offset += interval;
      report.result.blobs.clear();
      if (what != '.') report.result.blobs.push_back({{what == '=' ? x : x++, 10, 4, 8}, 32});
      if (const auto event = detector.observe(report, settings, shedding)) events.push_back(*event);
    }
  }

  MotionSettings settings{.min_duration = Seconds(0.3), .gap = Seconds(0.5)};
  MotionDetector detector{"door"};
  FrameReport report{.shape = {.source = {640, 480}, .factor = 2}};
  std::vector<Event> events;
  int x = 0;
  bool shedding = false;
};

TEST_F(MotionDetectorTest, StartsAfterTheMinimumDurationAndEndsAfterTheGap) {
  play("..#####......");
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].type, EventType::motion_started);
  EXPECT_EQ(events[0].camera, "door");
  EXPECT_EQ(events[0].frame, 6);
  EXPECT_THAT(events[0].boxes, ElementsAre(Box{6, 20, 8, 16}));
  EXPECT_EQ(events[1].type, EventType::motion_ended);
  EXPECT_EQ(events[1].frame, 12);
  EXPECT_DOUBLE_EQ(events[1].duration.count(), 0.4);
  EXPECT_THAT(events[1].boxes, ElementsAre(Box{0, 20, 16, 16}));
}

TEST_F(MotionDetectorTest, FlickersDoNotAddUp) {
  play("##..##..##..##..##..");
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(MotionDetectorTest, ABlobMayVanishForAFrameBeforeTheStart) {
  play("##.#");
  EXPECT_TRUE(detector.open());
}

TEST_F(MotionDetectorTest, APauseShorterThanTheGapIsOneEvent) {
  play("####....#....#");
  EXPECT_EQ(events.size(), 1U);
}

TEST_F(MotionDetectorTest, DurationsAreInSecondsWhateverTheFrameRate) {
  play("########", 40ms);
  EXPECT_THAT(events, IsEmpty());
  play("#", 40ms);
  EXPECT_EQ(events.size(), 1U);
}

TEST_F(MotionDetectorTest, AnInterruptionEndsOnlyAnOpenEvent) {
  play("##");
  EXPECT_FALSE(detector.interrupt("unplugged"));
  play("####");
  EXPECT_EQ(detector.interrupt("unplugged").value_or(Event{}).reason, "unplugged");
  EXPECT_FALSE(detector.open());
}

TEST_F(MotionDetectorTest, AFlickerAtKeyframesIsNoMotionBeforeDuringOrAfterShedding) {
  play("..=", 40ms);
  shedding = true;
  play("=====", 2s);
  shedding = false;
  play("=.....", 40ms);
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(MotionDetectorTest, AtKeyframesWhatMovesIsOneEventThoughOneLookMissesIt) {
  shedding = true;
  play(".##.#.", 2s);
  EXPECT_EQ(events.size(), 1U);
  play(".", 2s);
  ASSERT_EQ(events.size(), 2U);
  EXPECT_DOUBLE_EQ(events[1].duration.count(), 6);
}

}  // namespace
}  // namespace ocelli
