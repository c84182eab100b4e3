#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/pipeline/scene/stage.h"

namespace ocelli {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct SceneTest : ::testing::TestWithParam<double>, Stage {
  SceneTest() { fps = GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(FramesASecond, SceneTest, ::testing::Values(5.0, 25.0));

TEST_P(SceneTest, TwoWhoPassEachOtherKeepTheirIdentities) {
  const Script pass = [](double t) { return Boxes{walker(300 + 50 * t), walker(700 - 50 * t, 310)}; };
  play_until(2, pass);
  const auto rightward = id_at(400);
  const auto leftward = id_at(600);
  play_until(4, pass);
  EXPECT_EQ(frame.result.blobs.size(), 1U);
  EXPECT_EQ(frame.tracks.size(), 2U);
  play_until(7, pass);
  EXPECT_EQ(id_at(650), rightward);
  EXPECT_EQ(id_at(350), leftward);
  EXPECT_THAT(ids, ElementsAre(1, 2));
  EXPECT_EQ(crossings(), (Counts{1, 1}));
}

TEST_P(SceneTest, AGroupThatSplitsBecomesTwoTracks) {
  play_until(6, [](double t) {
    return Boxes{walker(100 + 60 * t), walker(130 + 60 * t + 40 * std::max(0.0, t - 2))};
  });
  EXPECT_THAT(ids, ElementsAre(1, 2));
  for (const Track& track : frame.tracks) EXPECT_NEAR(track.box.width, 40, 4);
}

TEST_P(SceneTest, ATrackOutlivesAnOcclusionOfMaxUnseenAndNoLonger) {
  const auto hidden_for = [](double seconds) {
    return [=](double t) { return t > 3.5 && t < 3.5 + seconds ? Boxes{} : crossing(t); };
  };
  play_until(8, hidden_for(1.5));
  EXPECT_THAT(ids, ElementsAre(1));
  EXPECT_EQ(crossings(), (Counts{1, 0}));

  Stage longer{.fps = fps};
  longer.play_until(8, hidden_for(2.5));
  EXPECT_THAT(longer.ids, ElementsAre(1, 2));
  EXPECT_THAT(longer.reasons(EventType::zone_left), ElementsAre("the track was lost"));
}

TEST_P(SceneTest, ALongObjectCutByAPostIsOneTrack) {
  play_until(7, [](double t) {
    const int rear = static_cast<int>(20 + 100 * t);
    Boxes pieces;
    for (const auto& [from, to] :
         {std::pair(rear, std::min(rear + 220, 490)), {std::max(rear, 510), rear + 220}}) {
      if (to > from) pieces.push_back({from, 200, to - from, 80});
    }
    return pieces;
  });
  EXPECT_THAT(ids, ElementsAre(1));
  EXPECT_EQ(crossings(), (Counts{1, 0}));
}

TEST_P(SceneTest, WhatFlickersOrSwaysInOnePlaceIsNoTrack) {
  play_until(20, [](double t) {
    Boxes boxes{walker(500 + 3 * std::sin(7 * t))};
    if (std::fmod(t, 2) < 0.1) boxes.push_back(walker(400));
    return boxes;
  });
  EXPECT_THAT(ids, IsEmpty());
}

TEST_P(SceneTest, EventsFallWhenTheyHappen) {
  play_until(12, crossing);
  const auto expect_at = [&](EventType type, double seconds) {
    ASSERT_EQ(of(type).size(), 1U);
    EXPECT_NEAR(Seconds(of(type)[0].offset).count(), seconds, 0.25);
    EXPECT_EQ(of(type)[0].track.id, 1);
  };
  expect_at(EventType::zone_entered, 2.9);
  expect_at(EventType::line_crossed, 4.1);
  expect_at(EventType::zone_left, 6.5);
  EXPECT_NEAR(of(EventType::zone_left).at(0).duration.count(), 3, 0.25);
  EXPECT_THAT(reasons(EventType::zone_left), ElementsAre("it left the zone"));
}

TEST_P(SceneTest, AFastObjectCrossesBetweenTwoFrames) {
  play_until(4, [](double t) { return t < 2.2 ? Boxes{walker(60 + 400 * t)} : Boxes{}; });
  EXPECT_EQ(crossings(), (Counts{1, 0}));
}

TEST_P(SceneTest, WaveringOnALineOrAZonesEdgeCountsOnce) {
  settings.zones[0].polygon = {{0.5, 0}, {1, 0}, {1, 1}, {0.5, 1}};
  play_until(16, [](double t) {
    const bool standing = t > 2 && t < 14;
    return Boxes{walker(standing ? 500 + 6 * std::sin(5 * t) : 300 + 100 * (t > 2 ? t - 12 : t))};
  });
  EXPECT_EQ(crossings(), (Counts{1, 0}));
  EXPECT_EQ(of(EventType::zone_entered).size(), 1U);
}

TEST_P(SceneTest, GoingAroundALinesEndIsNoCrossing) {
  settings.lines[0].end.y = 0.5;
  play_until(12, crossing);
  EXPECT_EQ(crossings(), Counts{});
}

TEST_P(SceneTest, ALineCountsBothWaysAndReportsItsOwn) {
  settings.lines[0].direction = Direction::backward;
  play_until(8, [](double t) { return Boxes{walker(600 - 60 * std::abs(t - 4))}; });
  EXPECT_EQ(crossings(), (Counts{1, 1}));
  ASSERT_EQ(of(EventType::line_crossed).size(), 1U);
  EXPECT_EQ(of(EventType::line_crossed)[0].direction, Direction::backward);
}

TEST_P(SceneTest, ALineMovedPastATrackIsNotCrossed) {
  play_until(3, crossing);
  settings.lines[0].start.x = settings.lines[0].end.x = 0.2;
  play_until(12, crossing);
  EXPECT_EQ(crossings(), Counts{});
  EXPECT_THAT(ids, ElementsAre(1));
}

TEST_P(SceneTest, EachZoneHasItsOwnThresholds) {
  settings.zones = {{"any", middle_third},
                    {.id = "large", .polygon = middle_third, .min_size = 0.01},
                    {.id = "loiter", .polygon = middle_third, .min_duration = Seconds(4)}};
  play_until(12, crossing);
  ASSERT_EQ(of(EventType::zone_entered).size(), 1U);
  EXPECT_EQ(of(EventType::zone_entered)[0].place, "any");
}

TEST_P(SceneTest, RemovingAZoneOrLosingTheCameraEndsTheVisit) {
  settings.zones.push_back({"spare", middle_third});
  play_until(4, crossing);
  settings.zones.pop_back();
  play_until(5, crossing);
  EXPECT_EQ(occupancy(), 1);
  keep(scene.interrupt("unplugged"));
  EXPECT_THAT(reasons(EventType::zone_left), ElementsAre("the zone was removed", "unplugged"));
  EXPECT_EQ(occupancy(), 0);
  EXPECT_EQ(crossings(), (Counts{1, 0}));
}

TEST_P(SceneTest, DisarmedItCountsAndReportsNothing) {
  play_until(3.5, crossing);
  circumstances.armed.camera = false;
  play_until(5, crossing);
  EXPECT_THAT(reasons(EventType::zone_left), ElementsAre("the camera was disarmed"));
  EXPECT_THAT(reasons(EventType::motion_ended), ElementsAre("the camera was disarmed"));
  EXPECT_EQ(events.size(), 4U);
  EXPECT_EQ(crossings(), (Counts{1, 0}));
  EXPECT_EQ(occupancy(), 1);
  circumstances.armed.camera = true;
  play_until(12, crossing);
  EXPECT_EQ(of(EventType::zone_entered).size(), 2U);
  EXPECT_THAT(of(EventType::line_crossed), IsEmpty());
}

TEST_P(SceneTest, ANewSizeEndsWhatIsOpenAndZonesFollowIt) {
  play_until(4, crossing);
  frame.shape = {.source = {2000, 1000}, .factor = 2};
  circumstances.first_of_model = true;
  play_until(12, crossing);
  EXPECT_THAT(reasons(EventType::zone_left),
              ElementsAre("the background is being learned afresh", "it left the zone"));
  EXPECT_NEAR(of(EventType::zone_left).at(1).track.box.x, 2 * 630, 50);
}

TEST_P(SceneTest, TheFirstFrameOfAModelIsNeverMotion) {
  settings.motion.min_duration = {};
  play_until(0.01, crossing);
  EXPECT_THAT(events, IsEmpty());
}

TEST_P(SceneTest, WhateverHappensEveryEntryHasItsLeaveAndBoxesLieInThePicture) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int round = 1; round <= 100; ++round) {
    Boxes starts(below(8));
    for (Box& box : starts) box = {below(700), below(300), 1 + below(200), 1 + below(199)};
    circumstances = {.first_of_model = below(10) == 0, .armed = {below(5) > 0}};
    settings.zones[0].id = below(5) > 0 ? "yard" : "other";
    play_until(round, [&](double t) {
      Boxes boxes = starts;
      for (Box& box : boxes) box.x += static_cast<int>(100 * std::fmod(t, 1));
      return boxes;
    });
    for (const auto& [id, box, classification] : frame.tracks) {
      EXPECT_TRUE(box.x >= 0 && box.y >= 0 && box.width > 0 && box.height > 0 && box.x + box.width <= 1000 &&
                  box.y + box.height <= 500);
    }
  }
  keep(scene.interrupt("over"));
  std::set<std::pair<std::string, std::int64_t>> inside;
  for (const Event& event : events) {
    const std::pair visit(event.place, event.track.id);
    EXPECT_TRUE(event.type != EventType::zone_entered || inside.insert(visit).second);
    EXPECT_TRUE(event.type != EventType::zone_left || inside.erase(visit) == 1);
  }
  EXPECT_THAT(inside, IsEmpty());
  EXPECT_GT(of(EventType::zone_entered).size(), 20U);
}

}  // namespace
}  // namespace ocelli
