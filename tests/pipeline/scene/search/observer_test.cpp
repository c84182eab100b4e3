#include "pipeline/scene/search/observer.h"

#include "pipeline/scene/search/intake.h"

namespace ocelli::search {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::SizeIs;

// Of a picture in which a cell is 20 by 10 pixels, and half of that as it is analysed.
FrameReport frame_at(double second, std::vector<Blob> blobs = {}, std::vector<Track> tracks = {}) {
  return {.time = UtcTime(std::chrono::round<MediaTime>(Seconds(second))),
          .shape = {.source = {640, 320}, .factor = 2},
          .result = {std::move(blobs)},
          .tracks = std::move(tracks)};
}

class SearchObserver : public ::testing::Test {
 protected:
  Sightings taken() {
    all.append(observer.take());
    all.tidy();
    return all;
  }

  Observer observer;
  Sightings all;
};

TEST_F(SearchObserver, ThingsInOppositeCornersDoNotMarkTheMiddle) {
  observer.observe(frame_at(100.1, {{{0, 0, 10, 5}}, {{309, 155, 11, 5}}}));
  observer.observe(frame_at(100.9, {{{10, 0, 1, 6}}}));
  observer.observe(frame_at(101.0));
  Cells cells{0b11, 0b10};
  cells.back() = 0b11U << 30;
  EXPECT_THAT(taken().foreground, ElementsAre(Foreground{100, cells}));
}

TEST_F(SearchObserver, OnlyAPauseInTheFramesIsAGapHoweverOftenTheyAreTaken) {
  for (const double second : {100.5, 101.0, 104.0, 107.5, 107.6, 50.0, 51.0}) {
    observer.observe(frame_at(second));
    taken();
  }
  EXPECT_THAT(all.watched, ElementsAre(Period{50, 52}, Period{100, 105}, Period{107, 108}));
}

TEST_F(SearchObserver, ABlindCameraIsNotWatching) {
  for (int second = 100; second < 106; ++second) {
    FrameReport frame = frame_at(second);
    frame.blind = second == 102 || second == 103;
    observer.observe(frame);
  }
  EXPECT_THAT(taken().watched, ElementsAre(Period{100, 102}, Period{104, 106}));
}

TEST_F(SearchObserver, ACameraThatIsToldToAnalyseSeldomLeavesNoGap) {
  for (const double second : {100, 110, 120, 150}) {
    FrameReport frame = frame_at(second);
    frame.settings = std::make_shared<AnalysisSettings>(AnalysisSettings{.fps = 0.1});
    observer.observe(frame);
  }
  EXPECT_THAT(taken().watched, ElementsAre(Period{100, 121}, Period{150, 151}));
}

TEST_F(SearchObserver, ATrackHasAStepEachSecondAndAtItsEndAndKeepsAClassFoundOnTheWay) {
  for (int tick = 1000; tick < 1050; ++tick) {
    const Track track{
        7, {tick - 1000, 0, 20, 20}, {tick == 1015 ? ObjectClass::person : ObjectClass::unknown}};
    observer.observe(frame_at(tick / 10.0, {}, tick <= 1028 ? std::vector{track} : std::vector<Track>()));
    if (tick % 12 == 0) taken();
  }
  ASSERT_THAT(taken().trails, SizeIs(1));
  EXPECT_EQ(all.trails[0].kind, ObjectClass::person);
  const auto at = [](int tick) { return Field(&Step::tick, tick); };
  EXPECT_THAT(all.trails[0].steps,
              ElementsAre(at(1000), at(1010), at(1015), at(1025), Step{1028, {11, 0, 19, 15}}));
}

TEST_F(SearchObserver, AFastTrackKeepsItsTurn) {
  for (int tick = 0; tick <= 8; ++tick)
    observer.observe(frame_at(100 + tick / 10.0, {}, {{1, {400 - 100 * std::abs(tick - 4), 0, 20, 20}}}));
  EXPECT_THAT(taken().trails.at(0).steps, ::testing::Contains(Step{1004, {160, 0, 167, 15}}));
}

TEST_F(SearchObserver, ACameraThatIsAddedAgainDoesNotInheritItsTracksClasses) {
  FrameReport frame = frame_at(100, {}, {{1, {0, 0, 20, 20}, {ObjectClass::person}}});
  frame.frame = 500;
  observer.observe(frame);
  observer.observe(frame_at(100.5, {}, {{1, {0, 0, 20, 20}}}));
  EXPECT_THAT(taken().trails, ElementsAre(Field(&Trail::kind, ObjectClass::person),
                                          Field(&Trail::kind, ObjectClass::unknown)));
}

TEST(SearchIntake, WhatIsNotTakenIsBoundedAndTheRestIsCountedAndNotWatched) {
  Intake intake;
  for (int second = 0; second < 1000; ++second) intake.observe("door", frame_at(second, {{{0, 0, 9, 9}}}));
  EXPECT_EQ(intake.take_dropped(), 1000 - 121);
  EXPECT_THAT(intake.waiting("yard").watched, SizeIs(0));
  EXPECT_THAT(intake.take().at(0).second.watched, ElementsAre(Period{0, 121}));
  intake.observe("door", frame_at(1000));
  EXPECT_THAT(intake.waiting("door").watched, ElementsAre(Period{1000, 1001}));
}

}  // namespace
}  // namespace ocelli::search
