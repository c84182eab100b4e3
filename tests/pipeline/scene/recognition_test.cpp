// Scenes with a detector, which is scripted as the blobs are.

#include <gmock/gmock.h>

#include "tests/pipeline/scene/stage.h"

namespace ocelli {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

using Detections = std::vector<Detection>;
using Sight = std::function<Detections(double seconds)>;

const Classification person{ObjectClass::person, "person", 0.85F};
const Classification car{ObjectClass::vehicle, "car", 0.8F};
const Script empty = [](double) { return Boxes{}; };

Sight as(const Classification& what, const Script& script) {
  return [=](double t) {
    Detections all;
    for (const Box box : script(t)) all.push_back({box, what});
    return all;
  };
}

// Walks into the zone, and stays at its middle from second 4.
Boxes arriving(double t) {
  return {walker(100 + 100 * std::min(t, 4.0))};
}

// The background takes in what has stood for a few seconds.
Boxes arriving_blob(double t) {
  return t < 8 ? arriving(t) : Boxes{};
}

struct RecognitionTest : ::testing::TestWithParam<double>, Stage {
  RecognitionTest() {
    fps = GetParam();
    circumstances.detector_input = Size{416, 416};
    circumstances.may_look = true;
    after_frame = [this](double t) { detect(t); };
  }

  void detect(double t) {
    if (!frame.looks.regions.empty()) {
      pending = {frame.frame, frame.offset};
      due = t + delay;
      looks += std::ssize(frame.looks.regions);
      for (const Box region : overloaded ? Boxes{} : frame.looks.regions) {
        Detections inside = sight(t);
        std::erase_if(inside,
                      [&](const auto& one) { return cover(region_of(one.box), region_of(region)) < 1; });
        pending.regions.push_back({region, inside});
      }
      circumstances.may_look = false;
    }
    if (circumstances.may_look || t < due) return;
    scene.answer(pending);
    circumstances.may_look = true;
  }

  // A car parks in the zone, and a minute later someone walks past it.
  void park_and_pass() {
    const Script passer = [](double t) {
      return t < 60 ? Boxes{} : Boxes{walker(100 + 100 * (t - 60), 330)};
    };
    sight = [=](double t) {
      Detections all = as(person, passer)(t);
      all.push_back({arriving(t)[0], car});
      return all;
    };
    play_until(60, arriving_blob);
    play_until(67, passer);
  }

  void take_only(ObjectClass kind) { settings.zones[0].classes = settings.lines[0].classes = {kind}; }
  std::vector<ObjectClass> classes_of(EventType type) const {
    std::vector<ObjectClass> classes;
    for (const Event& event : of(type)) classes.push_back(event.track.classification.kind);
    return classes;
  }

  Sight sight = as(person, empty);
  double delay = 0;  // of each answer, in seconds
  bool overloaded = false;
  std::int64_t looks = 0;
  LookAnswer pending;
  double due = 0;
};
INSTANTIATE_TEST_SUITE_P(FramesASecond, RecognitionTest, ::testing::Values(5.0, 25.0));

TEST_P(RecognitionTest, AnEmptySceneIsLookedAtOnceAndABusyOneAtTheSetRate) {
  play_until(20, empty);
  EXPECT_EQ(looks, 1);
  const Script later = [](double t) { return crossing(t - 20); };
  sight = as(person, later);
  play_until(28, later);
  EXPECT_NEAR(looks, 8 * settings.detection.fps, 3);
  play_until(32, later);
  looks = 0;
  play_until(60, later);
  EXPECT_EQ(looks, 0);
}

TEST_P(RecognitionTest, AWalkerIsOneTrackWithAClassHoweverLateTheAnswers) {
  delay = 0.25;
  sight = as(person, crossing);
  play_until(7, crossing);
  ASSERT_THAT(frame.tracks, SizeIs(1));
  EXPECT_EQ(frame.tracks[0].classification.label, "person");
  EXPECT_NEAR(frame.tracks[0].classification.confidence, 0.85, 0.01);
  EXPECT_NEAR(frame.tracks[0].box.x, crossing(7 - 1 / fps)[0].x, 5);
  EXPECT_THAT(ids, ElementsAre(1));
  EXPECT_THAT(classes_of(EventType::line_crossed), ElementsAre(ObjectClass::person));
  EXPECT_EQ(scene.status(settings).tracks.classified, 1U);
}

TEST_P(RecognitionTest, TwoWhoShareABlobAllTheWayAreCountedApart) {
  const Script couple = [](double t) { return Boxes{walker(100 + 100 * t), walker(130 + 100 * t, 305)}; };
  sight = as(person, couple);
  play_until(7, couple);
  EXPECT_THAT(frame.result.blobs, SizeIs(1));
  EXPECT_THAT(ids, SizeIs(2));
  EXPECT_EQ(scene.status(settings).crossings.at("gate").forward_by_class,
            (ByClass<std::int64_t>{{ObjectClass::person, 2}}));
}

TEST_P(RecognitionTest, SomeoneWhoMakesNoBlobIsFollowedByTheDetectorAlone) {
  sight = as(person, crossing);
  play_until(7, empty);
  EXPECT_THAT(ids, ElementsAre(1));
  EXPECT_EQ(crossings(), (Counts{1, 0}));
}

TEST_P(RecognitionTest, SomeoneWhoStandsStillStaysInTheZoneUntilTheyHaveGone) {
  sight = as(person, arriving);
  play_until(100, arriving_blob);
  circumstances.first_of_model = true;
  looks = 0;
  play_until(200, arriving_blob);
  EXPECT_EQ(occupancy(), 1);
  EXPECT_THAT(of(EventType::zone_entered), SizeIs(1));
  EXPECT_THAT(of(EventType::zone_left), IsEmpty());
  EXPECT_LE(looks, 60);
  sight = as(person, empty);
  play_until(206, empty);
  EXPECT_THAT(of(EventType::zone_left), SizeIs(1));
}

TEST_P(RecognitionTest, SomeoneWhoseLegsAloneShowKeepsTheirSize) {
  sight = as(person, arriving);
  play_until(5, arriving);
  sight = as(person, empty);
  play_until(10, [](double t) {
    const Box whole = arriving(t)[0];
    return Boxes{{whole.x, whole.y + 70, whole.width, 30}};
  });
  ASSERT_THAT(frame.tracks, SizeIs(1));
  EXPECT_EQ(frame.tracks[0].id, 1);
  EXPECT_NEAR(frame.tracks[0].box.height, 100, 5);
}

TEST_P(RecognitionTest, APosterAndAParkedCarRaiseNoAlarmAndStopCostingLooks) {
  sight = [](double) { return Detections{{walker(450), person}, {{500, 320, 140, 70}, car}}; };
  play_until(40, empty);
  looks = 0;
  play_until(100, empty);
  EXPECT_THAT(events, IsEmpty());
  EXPECT_THAT(frame.tracks, IsEmpty());
  EXPECT_EQ(looks, 0);
}

TEST_P(RecognitionTest, ACarThatParksEntersOnceAndIsNoPartOfLaterMotion) {
  park_and_pass();
  EXPECT_THAT(classes_of(EventType::zone_entered), ElementsAre(ObjectClass::vehicle, ObjectClass::person));
  EXPECT_THAT(classes_of(EventType::zone_left), ElementsAre(ObjectClass::person));
  for (const Track& track : of(EventType::motion_started).back().tracks)
    EXPECT_EQ(track.classification.kind, ObjectClass::person);
}

TEST_P(RecognitionTest, AParkedCarOccupiesOnlyAZoneThatAsksForVehicles) {
  settings.zones[0].report = ZoneReport::occupancy;
  settings.zones.push_back({.id = "bay",
                            .polygon = middle_third,
                            .classes = {ObjectClass::vehicle},
                            .report = ZoneReport::occupancy});
  park_and_pass();
  EXPECT_THAT(classes_of(EventType::zone_occupied),
              ElementsAre(ObjectClass::vehicle, ObjectClass::vehicle, ObjectClass::person));
  ASSERT_THAT(of(EventType::zone_cleared), SizeIs(1));
  EXPECT_EQ(of(EventType::zone_cleared)[0].place, "yard");
}

TEST_P(RecognitionTest, ACrossingThatAwaitsItsClassIsStillCountedWhenTheFramesStop) {
  take_only(ObjectClass::person);
  circumstances.armed.camera = false;
  overloaded = true;
  play_until(1, empty);
  play_until(2.1, [](double t) { return Boxes{walker(400 + 150 * (t - 1))}; });
  ASSERT_EQ(crossings(), Counts{});
  scene.close("removed");
  std::vector<Counted> last;
  scene.hand_over(last);
  EXPECT_THAT(last, ::testing::Contains(Counted{Counted::Kind::forward, "gate"}));
}

TEST_P(RecognitionTest, ShapesLeaveOutOtherClasses) {
  take_only(ObjectClass::person);
  settings.zones[0].report = ZoneReport::both;
  sight = as(car, crossing);
  play_until(11, crossing);
  EXPECT_THAT(ids, ElementsAre(1));
  EXPECT_THAT(of(EventType::zone_entered), IsEmpty());
  EXPECT_THAT(of(EventType::zone_occupied), IsEmpty());
  EXPECT_EQ(crossings(), Counts{});
}

TEST_P(RecognitionTest, ShapesLeaveOutWhatWasLookedAtAndNotRecognised) {
  take_only(ObjectClass::person);
  settings.lines.push_back({"any", upright.start, upright.end});
  play_until(11, crossing);
  EXPECT_THAT(of(EventType::zone_entered), IsEmpty());
  ASSERT_THAT(of(EventType::line_crossed), SizeIs(1));
  EXPECT_EQ(of(EventType::line_crossed)[0].place, "any");
}

TEST_P(RecognitionTest, AnOverloadSilencesNoAlarm) {
  take_only(ObjectClass::person);
  settings.zones[0].report = ZoneReport::both;
  overloaded = true;
  delay = 0.3;
  play_until(11, crossing);
  EXPECT_THAT(classes_of(EventType::zone_occupied), ElementsAre(ObjectClass::unknown));
  EXPECT_THAT(classes_of(EventType::zone_entered), ElementsAre(ObjectClass::unknown));
  EXPECT_THAT(classes_of(EventType::line_crossed), ElementsAre(ObjectClass::unknown));
}

TEST_P(RecognitionTest, OneWrongLookDoesNotChangeTheClass) {
  sight = [](double t) { return as(t > 3.9 && t < 4.1 ? car : person, crossing)(t); };
  play_until(4.3, crossing);
  ASSERT_THAT(frame.tracks, SizeIs(1));
  EXPECT_EQ(frame.tracks[0].classification.kind, ObjectClass::person);
  EXPECT_LT(frame.tracks[0].classification.confidence, person.confidence - 0.02);
}

TEST_P(RecognitionTest, ADetectionInAnIgnoredAreaIsNoTrack) {
  settings.ignore = {{{0, 0}, {1, 0}, {1, 0.58}, {0, 0.58}}};
  sight = as(person, crossing);
  play_until(8, empty);
  EXPECT_THAT(ids, IsEmpty());
}

TEST_P(RecognitionTest, WhatOnlySwaysAndIsNotRecognisedIsNoTrack) {
  const Script branch = [](double t) { return Boxes{walker(500 + 20 * std::sin(2 * t))}; };
  play_until(20, branch);
  EXPECT_THAT(ids, IsEmpty());

  Stage blind{.fps = fps};
  blind.play_until(20, branch);
  EXPECT_THAT(blind.ids, SizeIs(1));
}

TEST_P(RecognitionTest, SomeoneWhoIsNoLongerFoundInACrowdsBlobIsNotKeptByIt) {
  const Script one = [](double t) { return Boxes{walker(100 + 40 * t)}; };
  const Script both = [](double t) { return Boxes{walker(100 + 40 * t), walker(135 + 40 * t, 305)}; };
  sight = as(person, both);
  play_until(3, both);
  EXPECT_THAT(frame.tracks, SizeIs(2));
  sight = as(person, one);
  play_until(4, both);
  EXPECT_THAT(frame.tracks, SizeIs(1));
}

}  // namespace
}  // namespace ocelli
